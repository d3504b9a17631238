# One node's Service rules were flushed, and its kube-proxy hangs, so it does not write them again.
code=service-proxy-broken subject=$node
saved=$LAB/$node/service-rules
stage() {
  signal_proxy STOP "$node"
  lab on "$node" iptables -t nat -S KUBE-SERVICES >"$saved"
  lab on "$node" iptables -t nat -F KUBE-SERVICES
}
heal() {
  # By itself kube-proxy would notice only at its next full sync.
  if [[ -f $saved ]]; then
    { echo '*nat'; echo ':KUBE-SERVICES - [0:0]'; grep '^-A' "$saved"; echo COMMIT; } | lab on "$node" iptables-restore --noflush
    rm "$saved"
  fi
  signal_proxy CONT "$node"
}
symptom() {
  local replica
  ! ask "$node" "$API_NAME" && all_answered "$peer" "$API_NAME" || return
  for replica in $(dns_replicas); do ask "$node" "@$replica" "$API_NAME" || return; done
}
