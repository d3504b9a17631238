# The Secret is deleted while no aggregator runs, so the next one makes a CA that no agent knows.
. "$HERE/own-pods.sh"
scale() { kubectl -n whydns scale deployment/whydns-aggregator --replicas="$1"; }
no_aggregator() { [[ -z $(pods whydns -l "$AGGREGATOR") ]]; }
stage() {
  scale 0
  within 30 no_aggregator
  kubectl -n whydns delete secret whydns-keys
  heal
}
heal() { scale 1; await_aggregator; }
symptom() { kubectl -n whydns logs "$(pod_agent "$node" metadata.name)" --tail=1 | grep -i certificate; }
