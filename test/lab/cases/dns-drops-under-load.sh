# A busy replica runs in bursts, as under a CPU limit, and its socket overflows in between. The node must host a replica.
. "$HERE/dns-load.sh"
. "$HERE/cases/dns-replica-throttled.sh"
code=dns-overloaded
stage() {
  local pid
  pid=$(replica_pid)
  keep_running "$node" "$(load_script "$API_NAME" 1000) & while kill -STOP $pid; do sleep 0.55; kill -CONT $pid; sleep 0.1; done"
}
symptom() { ! from_pod "$node" sh -ec 'for _ in $(seq 20); do sleep 0.45; dig +time=1 +tries=1 "$@"; done' sh "@$(dns_pod "$node" status.podIP)" "$API_NAME"; }
