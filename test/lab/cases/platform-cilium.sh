# As with Cilium, the pods' routes have a lower MTU than their devices, fragments are dropped, and sockets are destroyed.
. "$HERE/cases/mtu-blackhole.sh"
. "$HERE/platform-faults.sh"
code='' subject='' imitated='Cilium does not run, and what it drops are fragments of IPv6'
in_pod_agents() { local pod; for pod in $(pods whydns -l "$POD_AGENTS"); do lab pod whydns "$pod" "$@"; done; }
in_agent() { lab pod whydns "$(pod_agent "$node" metadata.name)" "$@"; }
# An MTU of 0 is the device's.
route_mtu() {
  in_pod_agents sh -ec 'ip route | grep via | sed "s/ mtu.*//" | while read -r route; do ip route change $route mtu "$0"; done' "$1"
}
stage() {
  route_mtu 1400
  in_pod_agents nft "$(drop_rule prerouting 'ip frag-off & 0x3fff != 0')"
}

# The local ends of the agent's UDP sockets to cluster DNS that outlast any one query.
lasting_sockets() {
  in_agent bash -c 'ends() { ss -Hun state established dst "$0:53" | awk "{print \$3}" | sort; }
    comm -12 <(ends) <(sleep 3; ends) | grep .' "$CLUSTER_DNS"
}
has_none_of() { local now; now=$(lasting_sockets) && ! grep -qxF "$1" <<<"$now"; }
destroy_sockets() {
  local old
  within 60 lasting_sockets
  old=$(lasting_sockets)
  in_agent ss -Ku state established dst "$CLUSTER_DNS:53"
  within 60 has_none_of "$old" || { echo "the agent did not replace its destroyed sockets" >&2; return 1; }
}

mend() { undrop; widen_tunnel; }
heal() {
  widen_tunnel
  undeafen whydns -l "$POD_AGENTS"
  route_mtu 0
  # An agent remembers its routes' MTU for ten minutes.
  kubectl -n whydns delete pod -l "$POD_AGENTS"
  kubectl -n whydns rollout status daemonset/whydns-agent-pod --timeout=90s
}
pings_agent() { in_agent busybox ping -c1 -W1 -s "$1" "$(pod_agent "$peer" status.podIP)"; }
symptom() { pings_agent 1372 && ! pings_agent 1373; }
