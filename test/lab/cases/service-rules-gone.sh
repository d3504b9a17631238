# One node's Service rules were flushed, and its kube-proxy hangs, so it does not write them again.
code=service-proxy-broken subject=$node
flushed=$node
stage() {
  local host
  for host in $flushed; do
    signal_proxy STOP "$host"
    lab on "$host" iptables -t nat -S KUBE-SERVICES >"$LAB/$host/service-rules"
  done
  for host in $flushed; do lab on "$host" iptables -t nat -F KUBE-SERVICES; done
}
heal() {
  local host saved
  for host in $flushed; do
    saved=$LAB/$host/service-rules
    # By itself kube-proxy would notice only at its next full sync.
    if [[ -f $saved ]]; then
      { echo '*nat'; echo ':KUBE-SERVICES - [0:0]'; grep '^-A' "$saved"; echo COMMIT; } | lab on "$host" iptables-restore --noflush
      rm "$saved"
    fi
    signal_proxy CONT "$host"
  done
}
symptom() {
  local replica
  ! ask "$node" "$API_NAME" && all_answered "$peer" "$API_NAME" || return
  for replica in $(dns_replicas); do ask "$node" "@$replica" "$API_NAME" || return; done
}
