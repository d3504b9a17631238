# Each node's two agents share one connection, as they do in a large cluster.
. "$HERE/own-pods.sh"
# Runs a command that replaces the aggregator, and keeps it on its node.
in_place() {
  local others
  others=$(nodes_but "$(kubectl -n whydns get pod -l "$AGGREGATOR" -o 'jsonpath={.items[0].spec.nodeName}')")
  kubectl cordon $others
  "$@" && await_aggregator
  kubectl uncordon $others
}
set_sharing() { in_place kubectl -n whydns set env deployment/whydns-aggregator "WHYDNS_SHARE_CONNECTIONS_FROM_NODES$1"; }
stage() { set_sharing =0; }
heal() { set_sharing -; replace_agents; }
symptom() { (($(agent_ports | wc -l) == $(wc -w <<<"$NODES"))); }
# A connection that a cut has killed stays listed for up to 40 s.
await_sharing() { within 60 symptom || { echo "the aggregator has other than one connection for each node" >&2; return 1; }; }
lost_streams() { kubectl -n whydns logs -l "$AGENTS" --tail=-1 | grep -c 'the stream to the aggregator ended' || true; }
# For longer than a carrier keeps an idle hop.
keep_streams() {
  local before
  before=$(lost_streams)
  sleep 45
  (($(lost_streams) == before)) || { echo "an agent lost its stream while nothing was wrong" >&2; return 1; }
}
signal_host_agent() { AGENTS=$HOST_AGENTS signal_agents "$1" "$peer"; }
freeze_carrier() { signal_host_agent STOP; }
thaw_carrier() { signal_host_agent CONT; }
replace_aggregator() { in_place kubectl -n whydns delete pod -l "$AGGREGATOR"; }
