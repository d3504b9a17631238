# The range chosen for pods also covers the company's resolver. Nodes reach it. What pods send there counts as
# traffic between pods and is not masqueraded, so no reply finds its way back.
# Reported in https://github.com/dell/omnia/issues/270
code=pod-egress-blocked
. "$HERE/egress.sh"
RESOLVER=10.244.200.53
use_resolver() {
  local host
  for host in $NODES; do printf 'nameserver %s\nsearch corp.test\n' "$1" >"$LAB/$host/resolv.conf"; done
}
# A pod keeps the copy of resolv.conf that it started with.
renew_host_agents() { local host; for host in $NODES; do replace_pod whydns app.kubernetes.io/component=agent-host "$host"; done; }
stage() {
  lab on world ip addr add "$RESOLVER/32" dev lan label lan:case
  use_resolver "$RESOLVER"
  renew_host_agents
  corefile ''
}
heal() { use_resolver "$UPSTREAM"; corefile ''; renew_host_agents; }
symptom() {
  ! answers "$node" NXDOMAIN "$(fresh).example.com" && pod_gets_out "$node" &&
    lab on "$node" dig +time=1 +tries=1 www.example.com
}
