# Hairpin mode is off on the bridge ports of one node's pods, so none of them reaches itself through a Service.
code=hairpin-broken subject=$node
hairpin() {
  lab on "$node" sh -c 'for port in $(ip -j link show master cni0 | jq -r ".[].ifname"); do bridge link set dev "$port" hairpin "$0"; done' "$1"
}
stage() { hairpin off; }
heal() { hairpin on; }
symptom() {
  local service
  service=$(kubectl -n whydns get service whydns-self -o jsonpath='{.spec.clusterIP}'):9853
  times_out lab pod whydns "$(pod_agent "$node" metadata.name)" "$service" && ! times_out from_pod "$node" "$service"
}
