# An operator's policy leaves the pod agents only their own ports. The webhook and its Service work. Needs whydns installed.
imitated='the lab enforces no NetworkPolicy, so firewall rules drop what one would'
. "$HERE/ports.sh"
stage() {
  serve_in_shop hook "$node" 8443 443
  register_webhook Validating Fail '{service: {namespace: shop, name: hook}}'
  for host in $NODES; do
    drop "$host" forward "ip daddr $(pod_agent "$host" status.podIP) $NEW_FLOW tcp dport != { 9853, 9855 }"
  done
}
heal() { unregister_webhook; }
symptom() { times_out from_pod "$peer" "$(pod_agent "$node" status.podIP):8443" && opens "$peer" 443; }
