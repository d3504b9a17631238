# Bulk traffic fills the queue of one node's tunnel, so whatever its pods send to other nodes waits 300 ms.
code=dns-slow subject=$node
stage() { congest "$node" overlay "10.244.${peer#node}.0" 5; }
heal() { decongest "$node" overlay; }
symptom() {
  local other replica
  other=$(other_replica_node)
  replica=$(dns_pod "$other" status.podIP)
  takes_over 200 "$node" "@$replica" "$API_NAME" && ! takes_over 100 "$other" "@$replica" "$API_NAME"
}
