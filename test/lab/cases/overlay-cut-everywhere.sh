# The tunnel's port was never opened between the nodes.
code=overlay-broken
stage() { for host in $NODES; do drop "$host" input 'udp dport 8472'; done; }
symptom() {
  ! pods_talk "$node" "$peer" && ! pods_talk "$node" "$bystander" && ! pods_talk "$peer" "$bystander" &&
    hosts_talk "$node" "$peer"
}
