# One node is cut off from the others, as by a wrong security group. It reaches the control plane and stays Ready.
code=node-path-blocked subject=$node
stage() {
  # Dropped on arrival: a sender's own firewall would give it an error, which one in between does not.
  for host in $(nodes_but "$node"); do
    drop "$node" prerouting "ip saddr $(node_ip "$host")"
    drop "$host" prerouting "ip saddr $(node_ip "$node")"
  done
}
symptom() {
  ! hosts_talk "$peer" "$node" && ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander" && hosts_talk cp "$node"
}
