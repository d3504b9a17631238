# Every node has a DNS cache. One hangs with its sockets open, so it stays Ready and queries time out.
. "$HERE/layouts.sh"
code=nodelocal-dns-broken subject=$node
signal_cache() {
  local id
  id=$(kubectl -n kube-system get pod "$(cache_pod "$node")" -o 'jsonpath={.status.containerStatuses[0].containerID}')
  lab on "$node" ctr -n k8s.io tasks kill --signal "$1" "${id#*//}"
}
stage() { add_caches; signal_cache SIGSTOP; }
repair() { signal_cache SIGCONT; }
heal() { repair || true; remove_caches; }
symptom() { ! finds_service "$node" && finds_service "$peer"; }
