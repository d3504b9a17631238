# The tunnel's port is closed between all nodes, and cluster DNS has no pods.
. "$HERE/cases/dns-scaled-to-zero.sh"
code='overlay-broken and dns-no-endpoints'
stage() {
  for host in $NODES; do drop "$host" input 'udp dport 8472'; done
  kubectl -n kube-system scale deployment/coredns --replicas=0
  within 30 no_replicas
}
symptom() { ! ask "$node" "$API_NAME" && ! pods_talk "$node" "$peer" && hosts_talk "$node" "$peer"; }
