# Cluster DNS's Service is deleted and made anew without its fixed address. Every pod still asks the old one.
# https://github.com/rancher/rancher/issues/27901
code=dns-service-missing subject=$CLUSTER_DNS
recreate_at() {
  kubectl -n kube-system delete service kube-dns --ignore-not-found
  sed "s/clusterIP: .*/clusterIP: $1/" "$HERE/coredns.yaml" | kubectl apply -f -
}
stage() { recreate_at 10.96.7.53; }
heal() { recreate_at "$CLUSTER_DNS"; }
symptom() { ! ask "$node" "$API_NAME" && answers "$node" NOERROR @10.96.7.53 "$API_NAME"; }
