# The init system gives one node's tunnel device a new MAC address after the network plugin has announced the first.
# The other nodes keep the old one in their neighbour tables, so the node discards what they send through the tunnel.
# Reported in https://github.com/flannel-io/flannel/issues/1155
code=overlay-broken subject=$node
KEY=flannel.alpha.coreos.com/backend-data
announced() { echo "02:00:00:00:00:0${1#node}"; }
set_mac() {
  local n
  lab on "$node" ip link set overlay address "$1"
  # The kernel empties a device's neighbour table when its address changes. The plugin fills it again.
  for n in $(nodes_but "$node"); do
    lab on "$node" ip neigh replace "10.244.${n#node}.0" lladdr "$(announced "$n")" dev overlay
  done
}
stage() {
  local host
  for host in $NODES; do
    kubectl annotate --overwrite node "$host" "$KEY={\"VNI\":1,\"VtepMAC\":\"$(announced "$host")\"}"
  done
  set_mac 02:5e:89:db:49:c6
}
heal() { set_mac "$(announced "$node")"; kubectl annotate node --all "$KEY-"; }
symptom() { ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander" && hosts_talk "$peer" "$node"; }
