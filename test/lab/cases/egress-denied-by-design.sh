# Healthy: of all pods, only the DNS replicas may reach anything outside the cluster.
. "$HERE/egress.sh"
imitated='the lab enforces no NetworkPolicy, so firewall rules stand in for one'
stage() {
  local host replicas
  replicas=$(dns_replicas | paste -sd,)
  for host in $NODES; do drop "$host" forward "ip saddr != { $replicas } ip daddr { $UPSTREAM, $LB }"; done
}
symptom() { ! pod_gets_out "$node" && answers "$node" NXDOMAIN "$(fresh).example.com"; }
