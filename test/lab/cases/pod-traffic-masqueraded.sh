# One node's masquerade rule spares another range than the pods use, so it also rewrites what its pods send to other pods.
# Everything connects, but the receiver sees the node's address, and a rule that admits the sending pod no longer matches.
# Reported in https://github.com/flannel-io/flannel/issues/2176
. "$HERE/egress.sh"
code=pod-source-rewritten subject=$node
stage() {
  unmasquerade "$node"
  lab on "$node" nft "add rule ip overlay out ip saddr 10.244.0.0/16 ip daddr != 10.244.${node#node}.0/24 masquerade"
}
heal() { masquerade "$node"; }
# admitted FROM TO: a ping passes while the receiver admits only the sender's own address.
admitted() {
  local status=0
  from_pod "$2" nft "$(drop_rule input "ip saddr != $(pod_ip "$1")")"
  pods_talk "$1" "$2" || status=$?
  from_pod "$2" nft delete table inet fault
  return "$status"
}
symptom() { pods_talk "$node" "$peer" && ! admitted "$node" "$peer" && admitted "$bystander" "$peer"; }
