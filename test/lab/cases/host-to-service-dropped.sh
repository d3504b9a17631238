# With VXLAN checksum offload, a packet that kube-proxy marked for masquerading leaves with a bad checksum.
# That is the first packet of each flow from the host to a Service whose backend is on another node.
code=host-to-service-broken subject=$node
imitated='virtual links verify no checksum, so a rule drops the packets that would have a bad one'
stage() {
  drop "$node" postrouting "oifname overlay ct state new ct original ip saddr $(node_ip "$node") ct original ip daddr 10.96.0.0/16"
}
host_asks() { lab on "$1" sh -ec 'for _ in $(seq 12); do dig +time=1 +tries=1 "$@"; done' sh "@$2" "$API_NAME"; }
symptom() {
  local replica
  ! host_asks "$node" "$CLUSTER_DNS" && host_asks "$peer" "$CLUSTER_DNS" && all_answered "$node" "$API_NAME" || return
  for replica in $(dns_replicas); do host_asks "$node" "$replica" || return; done
}
