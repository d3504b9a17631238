# The control plane may open only 443 and 10250, and a webhook is registered by its pod's address and port 9443.
code=webhook-unreachable subject=$node
. "$HERE/ports.sh"
stage() {
  narrow_control_plane
  kubectl create namespace shop
  register_webhook Validating Fail "{url: \"https://$(pod_ip "$node"):9443/\"}"
}
heal() { unregister_webhook; }
symptom() {
  closed_to_control_plane 9443 &&
    [[ $(kubectl -n shop create secret generic x --dry-run=server 2>&1) =~ failed\ calling\ webhook ]]
}
