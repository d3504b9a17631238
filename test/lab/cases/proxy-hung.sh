# One node's kube-proxy hangs. A Service that is made afterwards does not work there, while older ones do.
code=service-proxy-broken subject=$node
opens() { from_pod "$1" curl -s -m 2 --noproxy '*' http://10.96.0.80/metrics; }
stage() {
  signal_proxy STOP "$node"
  kubectl -n kube-system expose deployment coredns --name=stats --port=80 --target-port=9153 --cluster-ip=10.96.0.80
}
heal() { signal_proxy CONT "$node"; kubectl -n kube-system delete service stats --ignore-not-found; }
symptom() { opens "$peer" && ! opens "$node" && answers "$node" NOERROR "$API_NAME"; }
