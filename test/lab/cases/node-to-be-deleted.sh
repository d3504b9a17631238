# An autoscaler marks a node for removal, and a Service changes meanwhile. The node's kube-proxy then tells load
# balancers that it is unhealthy, although it works.
stage() {
  kubectl taint node "$node" ToBeDeletedByClusterAutoscaler=1:NoSchedule
  within 20 symptom
  kubectl create namespace shop
  kubectl -n shop create service clusterip web --tcp=80
}
heal() { kubectl taint node "$node" ToBeDeletedByClusterAutoscaler- || true; }
symptom() { [[ $(lab on "$node" curl -si -m 2 --noproxy '*' http://127.0.0.1:10256/healthz) == 'HTTP/1.1 503'* ]]; }
