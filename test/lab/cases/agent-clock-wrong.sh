# The agents of one node run 200 days ahead, and those of another as far behind.
imitated="libfaketime shifts the agents' wall clocks alone, since all hosts share one kernel"
. "$HERE/own-pods.sh"
CLOCK=/run/clock

# set_clock NODE DAYS, with a sign
set_clock() { lab on "$1" sh -ec 'echo "$1" >"$0/next"; chmod 644 "$0/next"; mv "$0/next" "$0/offset"' "$CLOCK" "$2d"; }

# patch_agents [EXTRA]: adds the library to the agents, or with a `$patch` directive takes it away.
patch_agents() {
  local workload extra=${1:+, $1}
  for workload in "${DAEMONSETS[@]}"; do
    kubectl -n whydns patch "$workload" -p "spec: {template: {spec: {
      volumes: [{name: clock, hostPath: {path: $CLOCK}$extra}],
      containers: [{name: agent, volumeMounts: [{name: clock, mountPath: /clock$extra}], env: [
        {name: LD_PRELOAD, value: /clock/libfaketimeMT.so.1$extra},
        {name: FAKETIME_TIMESTAMP_FILE, value: /clock/offset$extra},
        {name: FAKETIME_CACHE_DURATION, value: '1'$extra},
        {name: FAKETIME_DONT_FAKE_MONOTONIC, value: '1'$extra}]}]}}}"
  done
  replace_agents
}

stage() {
  local host
  dpkg -s libfaketime &>/dev/null || apt-get install -y -qq --no-install-recommends libfaketime
  for host in $NODES; do
    lab on "$host" install -D -t "$CLOCK" /usr/lib/*/faketime/libfaketimeMT.so.1
    set_clock "$host" +0
  done
  set_clock "$node" +200
  set_clock "$peer" -200
  patch_agents
  symptom || { echo "the agent's log does not show the wrong clock" >&2; return 1; }
}
jump() { set_clock "$node" -200; set_clock "$peer" +200; }
# By this clock the aggregator's certificate is not valid yet.
exceed_margin() { set_clock "$node" -800; replace_agents --field-selector "spec.nodeName=$node"; }
repair() { set_clock "$node" +0; set_clock "$peer" +0; }
heal() { patch_agents '$patch: delete'; }
symptom() {
  kubectl -n whydns logs "$(pod_agent "$node" metadata.name)" | jq -se '(.[-1].time / 1000 - now | fabs) > 86400'
}
