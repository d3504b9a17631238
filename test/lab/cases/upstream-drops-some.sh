# The upstream resolver drops three in ten of one node's queries. The node must host a replica.
code=dns-upstream-loss subject=$node
imitated='a rate limit needs a busy cluster, so queries are dropped at random'
stage() { drop world input "ip saddr $(node_ip "$node") udp dport 53 numgen random mod 10 < 3"; }
symptom() {
  local replica lost=0
  replica=$(dns_pod "$node" status.podIP)
  for _ in $(seq 16); do ask "$node" "@$replica" "$(fresh).example.com" || lost=$((lost + 1)); done
  ((lost > 0 && lost < 16))
}
