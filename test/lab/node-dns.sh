# What cases use to let each node answer DNS itself, as some managed platforms do.
. "$HERE/layouts.sh"
imitated="the platform's resolver is CoreDNS in a host-network pod"

no_replicas() { [[ -z $(pods kube-system -l k8s-app=kube-dns) ]]; }
resolver_answers() { [[ $(ask "$1" +short "@$2" "$API_NAME") == 10.96.0.1 ]]; }
stop_replicas() { kubectl -n kube-system scale deployment/coredns --replicas=0; within 30 no_replicas; }

# start_resolvers ADDRESS
start_resolvers() {
  local host
  for host in $NODES; do lab on "$host" ip addr replace "$1/32" dev lo; done
  sed "s/ADDRESS/$1/" "$HERE/node-dns.yaml" | kubectl apply -f -
  kubectl -n kube-system rollout status daemonset/node-dns --timeout=60s
  for host in $NODES; do within 30 lab on "$host" sh -c 'ss -Hlun | grep -qF "$0:53"' "$1"; done
}

# stop_resolvers ADDRESS
stop_resolvers() {
  local host
  for host in $NODES; do lab on "$host" ip addr flush dev lo to "$1/32"; done
  kubectl delete --ignore-not-found -f - <"$HERE/node-dns.yaml"
}

start_replicas() { kubectl apply -f - <"$HERE/coredns.yaml"; dns_rolled_out; }

has_no_dns_rules() { ! lab on "$1" iptables-save -t nat | grep -F "$CLUSTER_DNS/32" >/dev/null; }
# A flow that is older than the switch would keep its old way. A platform that never switched has no such flow.
forget_dns_flows() { lab on "$1" conntrack -D -p udp --orig-dst "$CLUSTER_DNS" >/dev/null 2>&1 || true; }

# The nodes answer at the DNS Service's usual address, and there is no such Service.
at_service_address() {
  local host
  start_resolvers "$CLUSTER_DNS"
  kubectl -n kube-system delete service kube-dns --ignore-not-found
  for host in $NODES; do within 30 has_no_dns_rules "$host"; forget_dns_flows "$host"; done
  stop_replicas
}
leave_service_address() {
  local host
  undrop
  start_replicas
  sleep 2
  stop_resolvers "$CLUSTER_DNS"
  for host in $NODES; do forget_dns_flows "$host"; done
}

# The nodes answer at a link-local address, and the DNS Service has no pods.
at_link_local() { start_resolvers "$CACHE"; set_nameserver "$CACHE" $NODES; stop_replicas; }
leave_link_local() { undrop; start_replicas; set_nameserver "$CLUSTER_DNS" $NODES; stop_resolvers "$CACHE"; }

# silence_resolvers ADDRESS NODE...
silence_resolvers() {
  local host
  for host in "${@:2}"; do drop "$host" input "ip daddr $1 $(to_port 53)"; done
}

cut_overlay() { drop "$node" input 'udp dport 8472'; }
silence_upstream() { drop world input "$(to_port 53)"; }
