# One node's kube-proxy hangs while a replica on another node is replaced, so half of its flows go to the old address.
code=service-proxy-broken subject=$node
stage() {
  signal_proxy STOP "$node"
  replace_replica "$(other_replica_node)"
}
heal() { signal_proxy CONT "$node"; }
symptom() {
  local replica
  ! all_answered "$node" "$API_NAME" && ask "$node" "$API_NAME" && all_answered "$peer" "$API_NAME" || return
  for replica in $(dns_replicas); do ask "$node" "@$replica" "$API_NAME" || return; done
}
