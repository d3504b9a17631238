# The network plugin on one node picks the address of another interface. It writes that on the Node, as flannel does,
# and the other nodes send their tunnels' packets there.
code=overlay-broken subject=$node
KEY=flannel.alpha.coreos.com/public-ip
WRONG=192.168.77.99
tunnel_to() {
  local host
  for host in $(nodes_but "$node"); do
    lab on "$host" bridge fdb replace "02:00:00:00:00:0${node#node}" dev overlay dst "$1"
  done
}
stage() {
  local host
  for host in $(nodes_but "$node"); do kubectl annotate --overwrite node "$host" "$KEY=$(node_ip "$host")"; done
  kubectl annotate --overwrite node "$node" "$KEY=$WRONG"
  tunnel_to "$WRONG"
}
heal() { tunnel_to "$(node_ip "$node")"; kubectl annotate node --all "$KEY-"; }
symptom() { ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander" && hosts_talk "$peer" "$node"; }
