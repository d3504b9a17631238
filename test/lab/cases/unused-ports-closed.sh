# Firewalls close ports that nothing uses. The webhook's pod listens on 10250, which is open.
. "$HERE/ports.sh"
stage() {
  serve_in_shop hook "$node" 10250 443
  register_webhook Validating Fail '{service: {namespace: shop, name: hook}}'
  narrow_control_plane
  for host in $NODES; do drop "$host" forward "iifname overlay $NEW_FLOW tcp dport 20-25"; done
}
heal() { unregister_webhook; }
symptom() { closed_to_control_plane 9443 && opens "$peer" 443; }
