# Every node has a DNS cache. One loses its pod, and the kubelet still points there.
. "$HERE/layouts.sh"
code=nodelocal-dns-broken subject=$node
stage() {
  local pod
  add_caches
  pod=$(cache_pod "$node")
  kubectl label node "$node" no-dns-cache=true
  kubectl -n kube-system wait --for=delete "pod/$pod" --timeout=30s
}
repair() { kubectl label node "$node" no-dns-cache-; }
heal() { repair; remove_caches; }
symptom() { ! finds_service "$node" && finds_service "$peer"; }
