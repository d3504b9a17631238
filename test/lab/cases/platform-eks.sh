# Between nodes only port 53 and TCP from 1025 up are open, as in the security group of EKS's common Terraform module.
imitated='firewall rules stand in for the security group, and the pods keep their overlay'
. "$HERE/platform-faults.sh"
. "$HERE/own-pods.sh"
. "$HERE/ports.sh"
web_port() { kubectl -n lab patch service web -p "{\"spec\": {\"ports\": [{\"port\": 80, \"targetPort\": $1}]}}"; }
stage() {
  local host from_nodes='iifname { eth0, overlay } ip saddr { 192.168.77.11-192.168.77.19, 10.244.0.0/16 }'
  local rules="$from_nodes $NEW_FLOW udp dport != { 53, 8472 } drop; $from_nodes $NEW_FLOW tcp dport { 1-52, 54-1024 } drop"
  # The lab's own Service would use a closed port.
  web_port 8080
  for host in $NODES; do
    lab on "$host" nft "table inet platform {
      chain input { type filter hook input priority 0; $rules; }
      chain forward { type filter hook forward priority 0; $rules; }
    }"
  done
  # The group is older than whydns, so the aggregator must never have seen a UDP echo pass.
  kubectl -n whydns delete pod -l "$AGGREGATOR"
  await_aggregator
}
deafen_replica() { deafen kube-system 53 -l k8s-app=kube-dns --field-selector "spec.nodeName=$node"; }
serve_on_80() { serve_in_shop web "$node" 80 80; }
mend() {
  undrop
  undeafen kube-system -l k8s-app=kube-dns
  kubectl delete namespace shop --ignore-not-found
}
heal() {
  local host
  mend
  for host in $NODES; do lab on "$host" nft 'add table inet platform; delete table inet platform'; done
  web_port 80
}
symptom() { times_out from_pod "$peer" "$(pod_ip "$node"):80" && ! times_out from_pod "$peer" "$(pod_ip "$node"):8080"; }
