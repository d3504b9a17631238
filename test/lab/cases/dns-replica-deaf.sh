# One replica passes its readiness probe and hears nothing on port 53. The node must host a replica.
code=dns-replica-down subject=$node
replica=(-l k8s-app=kube-dns --field-selector "spec.nodeName=$node")
stage() { is_ready kube-system "${replica[@]}"; deafen kube-system 53 "${replica[@]}"; }
heal() { undeafen kube-system "${replica[@]}"; }
symptom() {
  ! ask "$node" "@$(dns_pod "$node" status.podIP)" kubernetes.default.svc.cluster.local &&
    is_ready kube-system "${replica[@]}"
}
