# What a case may use to take the API server or the aggregator away while whydns has a fault to name.
. "$HERE/config.sh"
code=dns-upstream-timeout

# The fault to be named. It needs no API server to stage.
break_dns() { drop world input "$(to_port 53)"; }
# Opens a finding that is quick to clear, so that there is a history to lose.
misconfigure() { configure <<<'airgap: true'; }

api_answers() { kubectl get --raw /readyz --request-timeout 2s &>/dev/null; }
stop_api() { lab on cp sh -c 'kill -KILL "$(cat /run/apiserver.pid)"; rm /run/apiserver.pid'; }
start_api() { api_answers || lab apiserver; }

aggregator() { kubectl -n whydns get pod -l app.kubernetes.io/component=aggregator -o "jsonpath={.items[0].$1}"; }
AS_AGGREGATOR=(--as system:serviceaccount:whydns:whydns-aggregator)

# deny RESOURCE: takes it out of the aggregator's ClusterRole, until `allow`.
saved_rules=$LAB/cp/aggregator-rules
set_rules() { kubectl patch clusterrole whydns-aggregator --type merge -p "{\"rules\":$(cat)}"; }
deny() {
  kubectl get clusterrole whydns-aggregator -o 'jsonpath={.rules}' >"$saved_rules"
  jq -c --arg denied "$1" 'map(select(.resources != [$denied]) | if .resources then .resources -= [$denied] else . end)' \
    "$saved_rules" | set_rules
}
allow() { [[ ! -f $saved_rules ]] || { set_rules <"$saved_rules"; rm "$saved_rules"; }; }
