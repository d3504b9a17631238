# Only port 53 passes between nodes and their pods, so most agents cannot even report.
code=pod-ports-filtered
. "$HERE/ports.sh"
stage() {
  local sources='ip saddr { 192.168.77.11-192.168.77.19, 10.244.0.0/16 } iifname { eth0, overlay }'
  for host in $NODES; do
    drop "$host" forward "iifname overlay $NEW_FLOW th dport != 53"
    drop "$host" input "$sources $NEW_FLOW th dport != { 53, 8472, 10250 }"
  done
}
symptom() { times_out from_pod "$peer" "$(pod_ip "$node"):8080" && all_answered "$peer" "$API_NAME"; }
