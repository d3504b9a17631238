# An operator's policy leaves the pod agents only their own ports. The webhook and its Service work. Needs whydns installed.
. "$HERE/ports.sh"
. "$HERE/policies.sh"
stage() {
  serve_in_shop hook "$node" 8443 443
  register_webhook Validating Fail '{service: {namespace: shop, name: hook}}'
  policy whydns agent-ports '{podSelector: {matchLabels: {app.kubernetes.io/component: agent-pod}},
    ingress: [{ports: [{port: 9853, protocol: UDP}, {port: 9853}, {port: 9855}]}]}'
  remove_own_policy whydns-agent-pod
  enforce
}
heal() { unregister_webhook; remove_policies; }
symptom() { times_out from_pod "$peer" "$(pod_agent "$node" status.podIP):8443" && opens "$peer" 443; }
