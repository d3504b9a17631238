# reload_corefile SED-SCRIPT: the running replicas are given their usual Corefile, edited so.
reload_corefile() {
  sed "$1" "$HERE/coredns.yaml" | kubectl apply -f -
  # A change to a pod makes its kubelet refresh the ConfigMap's volume at once.
  kubectl -n kube-system annotate pod -l k8s-app=kube-dns --overwrite "edited=$RANDOM"
}
