# No fault: the cluster has the admin policies' kinds, and a scenario adds policies and calls `enforce`.
. "$HERE/policies.sh"
stage() { add_admin_kinds; enforce; }
symptom() { lab on "$node" nft list table inet policies; }
