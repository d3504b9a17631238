# Both replicas are replaced. One node's rules follow, but its conntrack entries keep the old addresses.
# This kube-proxy would clear them, so it is stopped and the case writes the rules in its place.
code=udp-flow-stale subject=$node
old_socket() { ask "$node" -b '0.0.0.0#25353' "$API_NAME"; }
stage() {
  local first second rules old_first old_second new_first
  read -r first second <<<"$(replica_nodes)"
  old_first=$(dns_pod "$first" status.podIP) old_second=$(dns_pod "$second" status.podIP)
  signal_proxy STOP "$node"
  rules=$(lab on "$node" iptables-save -t nat)
  send_to() { sed "s/\b$old_first\b/$1/; s/\b$old_second\b/$2/" <<<"$rules" | lab on "$node" iptables-restore; }
  # Two queries apart make the kernel keep the flow for two minutes.
  old_socket; sleep 2; old_socket

  # Fresh flows have a live backend throughout.
  send_to "$old_second" "$old_second"
  replace_replica "$first"
  new_first=$(dns_pod "$first" status.podIP)
  send_to "$new_first" "$new_first"
  replace_replica "$second"
  send_to "$new_first" "$(dns_pod "$second" status.podIP)"
}
heal() { signal_proxy CONT "$node"; }
symptom() { ! old_socket && all_answered "$node" "$API_NAME"; }
