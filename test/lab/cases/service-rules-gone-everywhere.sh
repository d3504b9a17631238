# The Service rules of every node were flushed, and no kube-proxy writes them again.
. "$HERE/cases/service-rules-gone.sh"
subject= flushed=$NODES
symptom() {
  local host replica
  for host in $NODES; do ! ask "$host" "$API_NAME" || return; done
  for replica in $(dns_replicas); do ask "$node" "@$replica" "$API_NAME" || return; done
}
