# firewalld starts on one node with the cluster's ports open. Its last rule rejects all that the node would forward,
# so pods there get "no route to host" at once, although every route is in place.
# Reported in https://github.com/kubernetes/kubeadm/issues/1056
code=forwarding-off subject=$node
RULE=(FORWARD -j REJECT --reject-with icmp-host-prohibited)
stage() { lab on "$node" iptables -A "${RULE[@]}"; }
heal() { lab on "$node" iptables -D "${RULE[@]}" || true; }
symptom() {
  [[ $(from_pod "$node" curl -v -m 2 --noproxy '*' "http://$(pod_ip "$peer")" 2>&1) == *'No route to host'* ]] &&
    pods_talk "$peer" "$bystander" && hosts_talk "$node" "$peer"
}
