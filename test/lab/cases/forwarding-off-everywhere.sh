# A hardening profile turns IP forwarding off on every node at once.
code=forwarding-off
forward() { local host; for host in $NODES; do lab on "$host" sysctl -qw "net.ipv4.ip_forward=$1"; done; }
stage() { forward 0; }
heal() { forward 1; }
symptom() {
  ! pods_talk "$node" "$peer" && ! pods_talk "$node" "$bystander" && ! pods_talk "$peer" "$bystander" &&
    hosts_talk "$node" "$peer"
}
