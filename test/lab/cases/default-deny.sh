# No fault: the namespaces of whydns and of the workloads deny everything, and whydns's own policies let it work.
. "$HERE/policies.sh"
stage() { default_deny whydns; default_deny lab; enforce; }
symptom() { ! pods_talk "$peer" "$node"; }
