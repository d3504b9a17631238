# The tunnel is cut at one node, and the host agents' ports are closed too: their silence proves nothing.
code=overlay-broken subject=$node
stage() { close_host_ports; drop "$node" input 'udp dport 8472'; }
symptom() {
  ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander" && hosts_talk "$peer" "$node" &&
    times_out lab on "$peer" "$(node_ip "$node"):9853"
}
