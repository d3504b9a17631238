# One node is given a new pod range while its bridge keeps an address from the old one. The bridge plugin refuses
# to go on, so no new pod there gets a network.
# Reported in https://github.com/kubernetes/kubernetes/issues/76070
code=pod-network-setup-failing subject=$node
renumbered=$LAB/$node/cni/05-renumbered.conflist
stage() {
  jq '.name = "renumbered" | .plugins[0].ipam.ranges = [[{subnet: "10.244.100.0/24"}]]' \
    "$LAB/$node/cni/10-lab.conflist" >"$renumbered"
  # containerd needs a moment to notice the changed folder.
  sleep 1
  kubectl create namespace shop
  within 30 kubectl -n shop run cart --image=localhost/pause:lab \
    --overrides="{\"spec\":{\"nodeName\":\"$node\",\"terminationGracePeriodSeconds\":0}}"
}
repair() { rm -f "$renumbered"; }
heal() { repair; }
symptom() {
  [[ -z $(kubectl -n shop get pod cart -o jsonpath='{.status.podIP}') ]] &&
    [[ $(kubectl -n shop get events) == *'already has an IP address different'* ]]
}
