# The control plane may open only 443 and 10250. A webhook's Service has port 443, but its pod listens on 8443.
code=webhook-unreachable subject=$node
. "$HERE/ports.sh"
stage() {
  serve_in_shop hook "$node" 8443 443
  register_webhook Mutating Ignore '{service: {namespace: shop, name: hook}}'
  narrow_control_plane
}
repair() { undrop; }
heal() { unregister_webhook; }
symptom() { closed_to_control_plane 8443; }
