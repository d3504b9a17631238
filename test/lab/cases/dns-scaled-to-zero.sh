# Cluster DNS has no pods.
code=dns-no-endpoints
no_replicas() { [[ -z $(pods kube-system -l k8s-app=kube-dns) ]]; }
stage() { kubectl -n kube-system scale deployment/coredns --replicas=0; within 30 no_replicas; }
heal() {
  kubectl -n kube-system scale deployment/coredns --replicas=2
  kubectl -n kube-system rollout status deployment/coredns --timeout=60s
}
symptom() { ! ask "$node" kubernetes.default.svc.cluster.local && pods_talk "$node" "$peer"; }
