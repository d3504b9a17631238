# Cluster DNS forwards to a loopback address, as when it inherits systemd-resolved's stub, and exits on the loop.
code=dns-no-endpoints
logs_loop() { [[ $(kubectl -n kube-system logs -l k8s-app=kube-dns) == *Loop*detected* ]]; }
stage() {
  sed 's|forward . /etc/resolv.conf|forward . 127.0.0.53|' "$HERE/coredns.yaml" | kubectl apply -f -
  # A rollout would keep the old pods for as long as the new ones fail.
  kubectl -n kube-system delete pod -l k8s-app=kube-dns
  within 60 logs_loop
}
heal() { usual_corefile; }
symptom() { ! ask "$node" "$API_NAME" && logs_loop; }
