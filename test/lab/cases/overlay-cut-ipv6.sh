# In a dual-stack lab, a firewall drops the IPv6 tunnel's packets at one node. IPv4 still works.
. "$HERE/layouts.sh"
code=overlay-broken subject=$node
stage() { drop "$node" input 'meta nfproto ipv6 udp dport 8472'; }
symptom() {
  ! pods_talk_over 6 "$peer" "$node" && pods_talk_over 4 "$peer" "$node" && pods_talk_over 6 "$peer" "$bystander"
}
