# What a case may use to stage a fault in whydns's own pods. It needs whydns installed.
AGGREGATOR=app.kubernetes.io/component=aggregator
HOST_AGENTS=app.kubernetes.io/component=agent-host
AGENTS='app.kubernetes.io/component in (agent-pod, agent-host)'
DAEMONSETS=(daemonset/whydns-agent-pod daemonset/whydns-agent-host)
GRPC_PORT=9850

agents_on() { pods whydns -l "$AGENTS" --field-selector "spec.nodeName=$1"; }
in_aggregator() { lab pod whydns "$(pods whydns -l "$AGGREGATOR")" "$@"; }

# All at once, which is quicker than a rollout.
replace_agents() {
  local workload
  kubectl -n whydns delete pod -l "$AGENTS" "$@"
  for workload in "${DAEMONSETS[@]}"; do kubectl -n whydns rollout status "$workload" --timeout=90s; done
}
await_aggregator() { kubectl -n whydns rollout status deployment/whydns-aggregator --timeout=90s; }

# signal_agents STOP|CONT NODE...
signal_agents() {
  local host pod netns
  for host in "${@:2}"; do
    for pod in $(agents_on "$host"); do
      netns=$(lab netns whydns "$pod")
      lab on "$host" sh -c 'kill -"$0" "$1"' "$1" "$(basename "${netns%/ns/net}")"
    done
  done
}

# The far ports of the aggregator's open connections from agents.
agent_ports() { in_aggregator ss -Htn state established "sport = :$GRPC_PORT" | sed 's/ *$//; s/.*://' | sort -u; }

# As when a NAT or firewall loses its state: these connections carry nothing more, and neither end is told.
forget_flows() {
  local ports
  agent_ports >"$LAB/forgotten"
  ports=$(paste -sd, "$LAB/forgotten")
  in_aggregator nft "$(drop_rule input "tcp dport $GRPC_PORT tcp sport { $ports }")"
  in_aggregator nft "$(drop_rule output "tcp sport $GRPC_PORT tcp dport { $ports }")"
}
remember_flows() { undeafen whydns -l "$AGGREGATOR"; }
all_reconnected() { (($(agent_ports | grep -cvxFf "$LAB/forgotten") >= 2 * $(wc -w <<<"$NODES"))); }

# Every agent must make a new connection, and so check the certificate and show its token again.
reconnect() {
  forget_flows
  within 20 all_reconnected || { echo "not all agents made a new connection" >&2; return 1; }
}

# What the aggregator serves to agents. The arguments are those of `openssl x509`.
served_certificate() {
  openssl x509 "$@" <<<"$(in_aggregator openssl s_client -alpn h2 -connect "127.0.0.1:$GRPC_PORT" </dev/null 2>/dev/null)"
}

# build_other IMAGE: builds it from the commit OTHER_REVISION, and prints its tag.
build_other() (
  tag=localhost/whydns-$1:$OTHER_REVISION
  if ! lab on "$node" ctr -n k8s.io images ls -q | grep -xF "$tag" >/dev/null; then
    tree=$(mktemp -d)
    trap 'rm -rf "$tree"' EXIT
    git -C "$HERE/../.." archive "$OTHER_REVISION" | tar -x -C "$tree"
    cd "$tree" && lab build "Dockerfile.$1" "$tag" >&2 || exit 1
  fi
  echo "$tag"
)
usual_image() { grep -om1 "localhost/whydns-$1:.*" "$HERE/../../deploy/whydns.yaml"; }
cut_overlay() { drop "$node" input 'udp dport 8472'; }
