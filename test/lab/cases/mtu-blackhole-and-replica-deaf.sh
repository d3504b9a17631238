# Two unrelated faults on one node, which must host a replica: large tunnel packets vanish, and the replica is deaf.
. "$HERE/cases/mtu-blackhole.sh"
code='mtu-blackhole and dns-replica-down'
replica=(-l k8s-app=kube-dns --field-selector "spec.nodeName=$node")
stage() { is_ready kube-system "${replica[@]}"; narrow_tunnel; deafen kube-system 53 "${replica[@]}"; }
heal() { widen_tunnel; undeafen kube-system "${replica[@]}"; }
symptom() {
  only_small_packets_pass && ! ask "$node" "@$(dns_pod "$node" status.podIP)" kubernetes.default.svc.cluster.local
}
