# A container runtime or a host firewall sets one node's FORWARD policy to DROP. Forwarding itself stays on.
code=forwarding-off subject=$node
stage() { lab on "$node" iptables -P FORWARD DROP; }
heal() { lab on "$node" iptables -P FORWARD ACCEPT; }
symptom() { ! pods_talk "$node" "$peer" && pods_talk "$peer" "$bystander" && hosts_talk "$node" "$peer"; }
