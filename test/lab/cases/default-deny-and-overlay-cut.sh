# A firewall drops the tunnel's packets at one node, while whydns's namespace has an enforced default deny.
code=overlay-broken subject=$node
. "$HERE/policies.sh"
stage() { default_deny whydns; enforce; drop "$node" input 'udp dport 8472'; }
symptom() { ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander"; }
