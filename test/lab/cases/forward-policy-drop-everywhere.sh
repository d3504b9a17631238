# Every node's FORWARD policy is DROP, as after installing Docker from one image.
code=forwarding-off subject="every node"
policy() { local host; for host in $NODES; do lab on "$host" iptables -P FORWARD "$1"; done; }
stage() { policy DROP; }
heal() { policy ACCEPT; }
symptom() { ! pods_talk "$node" "$peer" && ! pods_talk "$peer" "$bystander" && hosts_talk "$node" "$peer"; }
