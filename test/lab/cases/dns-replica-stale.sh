# One replica loses the API server and stays Ready. A Service is then made anew, with another address.
# The node must host a replica.
code=dns-replica-stale subject=$node
cart() { in_shop <<<"{apiVersion: v1, kind: Service, metadata: {name: cart}, spec: {clusterIP: $1, ports: [{port: 80}]}}"; }
# gives NODE ADDRESS: the replica there has that address for the Service.
gives() { [[ $(ask "$node" +short "@$(dns_pod "$1" status.podIP)" cart.shop.svc.cluster.local) == "$2" ]]; }
stage() {
  cart 10.96.0.81
  within 40 gives "$node" 10.96.0.81
  drop "$node" forward "ip saddr $(dns_pod "$node" status.podIP) tcp dport 6443"
  kubectl -n shop delete service cart
  cart 10.96.0.82
}
repair() { replace_replica "$node"; undrop; }
heal() { if lab on "$node" nft list table inet fault &>/dev/null; then repair; fi; }
symptom() { gives "$node" 10.96.0.81 && gives "$(other_replica_node)" 10.96.0.82; }
