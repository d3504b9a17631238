# Every node's firewall rejects the kubelet's port, as a freshly enabled firewalld does.
code=kubelet-unreachable
stage() {
  local host
  for host in $NODES; do
    lab on "$host" nft 'table inet fault { chain input { type filter hook input priority -450; iifname eth0 tcp dport 10250 reject with tcp reset; }; }'
  done
}
symptom() { [[ $(read_log "$node") == *"connection refused"* ]]; }
