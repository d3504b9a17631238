# The aggregator alone is cut off from the API server. By its return the cluster has changed, and the
# API server has restarted and so no longer holds the changes that its watches would resume from.
. "$HERE/control-plane.sh"
version=$LAB/cp/version-at-cut
SLICES=/apis/discovery.k8s.io/v1/endpointslices
in_aggregator() { lab pod whydns "$(aggregator metadata.name)" "$@"; }
stage() {
  in_aggregator nft "$(drop_rule output 'tcp dport { 443, 6443 }')"
  kubectl get --raw "$SLICES" | jq -r .metadata.resourceVersion >"$version"
}
# Healthy changes, after which the last inventory lists addresses that nobody has.
replace_pods() {
  kubectl -n kube-system rollout restart deployment/coredns
  kubectl -n kube-system rollout status deployment/coredns --timeout=60s
  replace_pod whydns "$POD_AGENTS" "$node"
}
has_expired() { [[ $(kubectl get --raw "$SLICES?watch=true&timeoutSeconds=1&resourceVersion=$(<"$version")") == *'"code":410'* ]]; }
reconnect() { undeafen whydns -l app.kubernetes.io/component=aggregator; }
restore() { lab apiserver; within 20 has_expired; reconnect; }
heal() { start_api; reconnect; }
symptom() { times_out in_aggregator 10.96.0.1:443; }
