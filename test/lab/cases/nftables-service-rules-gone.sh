# In nftables mode, one node's map of Service addresses was flushed, and its kube-proxy hangs.
. "$HERE/cases/service-rules-gone.sh"
stage() {
  signal_proxy STOP "$node"
  lab on "$node" nft list map ip kube-proxy service-ips >"$saved"
  lab on "$node" nft flush map ip kube-proxy service-ips
}
heal() {
  # By itself kube-proxy would notice only at its next full sync.
  if [[ -f $saved ]]; then
    lab on "$node" nft -f "$saved"
    rm "$saved"
  fi
  signal_proxy CONT "$node"
}
