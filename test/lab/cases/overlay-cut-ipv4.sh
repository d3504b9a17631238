# In a dual-stack lab, a firewall drops the IPv4 tunnel's packets at one node. IPv6 still works.
. "$HERE/layouts.sh"
code=overlay-broken subject=$node
stage() { drop "$node" input 'meta nfproto ipv4 udp dport 8472'; }
symptom() {
  ! pods_talk_over 4 "$peer" "$node" && pods_talk_over 6 "$peer" "$node" && pods_talk_over 4 "$peer" "$bystander"
}
