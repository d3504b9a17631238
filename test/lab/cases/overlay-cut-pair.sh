# The tunnel is cut between two nodes. Each still reaches the third.
code=overlay-broken subject="$node and $peer"
stage() {
  drop "$node" input "ip saddr $(node_ip "$peer") udp dport 8472"
  drop "$peer" input "ip saddr $(node_ip "$node") udp dport 8472"
}
symptom() { ! pods_talk "$node" "$peer" && pods_talk "$node" "$bystander" && pods_talk "$peer" "$bystander"; }
