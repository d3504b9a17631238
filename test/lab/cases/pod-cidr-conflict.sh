# One node's network plugin takes up a stale lease, and gives new pods addresses from its peer's range.
code=pod-cidr-conflict subject="$node and $peer"
net=10.244.${peer#node}
stale=$LAB/$node/cni/05-stale.conflist

renew_pods() {
  # containerd needs a moment to notice the changed folder.
  sleep 1
  replace_pod whydns "$POD_AGENTS" "$node"
  replace_pod lab app=client "$node"
}
stage() {
  # A bridge of its own leaves the older pods running. The first new pod gets an address that is in use on the peer.
  jq --arg subnet "$net.0/24" --arg start "$(pod_agent "$peer" status.podIP 2>/dev/null || pod_ip "$peer")" \
    '.plugins[0] |= (.bridge = "cni1" | .ipam.ranges = [[{subnet: $subnet, rangeStart: $start}]])' \
    "$LAB/$node/cni/10-lab.conflist" >"$stale"
  lab on "$node" ip route del "$net.0/24"
  renew_pods
}
heal() {
  rm -f "$stale"
  lab on "$node" ip link del cni1 2>/dev/null || true
  lab on "$node" ip route replace "$net.0/24" via "$net.0" dev overlay onlink
  renew_pods
}
symptom() { [[ $(pod_ip "$node") == "$net".* ]] && ! pods_talk "$node" "$bystander" && hosts_talk "$node" "$bystander"; }
