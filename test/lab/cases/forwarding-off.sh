# A hardening profile turns IP forwarding off on one node. The setting belongs to that node's network namespace.
code=forwarding-off subject=$node
stage() { lab on "$node" sysctl -qw net.ipv4.ip_forward=0; }
heal() { lab on "$node" sysctl -qw net.ipv4.ip_forward=1; }
symptom() { ! pods_talk "$node" "$peer" && pods_talk "$peer" "$bystander" && hosts_talk "$node" "$peer"; }
