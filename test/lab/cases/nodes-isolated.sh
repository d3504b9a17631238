# No node accepts packets from another, while all still reach the control plane. Only the aggregator's node reports.
code=node-path-blocked subject="every node"
stage() {
  local host other
  for host in $NODES; do
    for other in $(nodes_but "$host"); do drop "$host" prerouting "ip saddr $(node_ip "$other")"; done
  done
}
symptom() { ! hosts_talk "$node" "$peer" && ! hosts_talk "$peer" "$bystander"; }
