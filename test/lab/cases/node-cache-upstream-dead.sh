# Every node's cache forwards outside names itself, past cluster DNS, to a resolver that this site cannot reach.
# Cluster DNS and its own upstream work. For the symptom, see https://github.com/coredns/coredns/issues/4060
. "$HERE/layouts.sh"
code=dns-upstream-timeout
# cache_corefile SED-SCRIPT: the caches restart with their usual Corefile, edited so.
cache_corefile() {
  sed "$1" "$HERE/node-local-dns.yaml" | kubectl apply -f -
  kubectl -n kube-system rollout restart daemonset/node-local-dns
  cache_ready
}
stage() { add_caches; cache_corefile 's|forward . /etc/resolv.conf|forward . 192.168.77.99|'; }
repair() { cache_corefile ''; }
heal() { remove_caches; }
symptom() {
  ! answers "$node" NXDOMAIN "$(fresh).example.com" && answers "$node" NOERROR "$API_NAME" &&
    answers "$node" NXDOMAIN "@$CLUSTER_DNS" "$(fresh).example.com"
}
