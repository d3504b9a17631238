# One node's tunnel packets cross a link with an MTU of 1400, which sends no ICMP. The overlay counts on 1500.
code=mtu-blackhole subject=$node

narrow_tunnel() {
  local host end=dst
  # Without gso_max_segs the link would carry TCP's unsegmented packets whole, as no wire does.
  lab on world sh -ec 'ip link add narrow-in up mtu 1400 gso_max_segs 1 type veth peer name narrow-out mtu 1400
    ip link set narrow-out master lan
    bridge link set dev narrow-out learning off flood off
    ip link set narrow-out up'
  for host in $NODES; do
    if [[ $host == "$node" ]]; then end=src; else end=dst; fi
    lab on world sh -ec "tc qdisc add dev $host ingress
      tc filter add dev $host ingress protocol ip u32 match ip $end $(node_ip "$node") \
        match ip protocol 17 0xff match ip dport 8472 0xffff action mirred egress redirect dev narrow-in"
  done
}
widen_tunnel() {
  local host
  for host in $NODES; do lab on world tc qdisc del dev "$host" ingress 2>/dev/null || true; done
  lab on world ip link del narrow-in 2>/dev/null || true
}
only_small_packets_pass() {
  pods_talk "$peer" "$node" 1300 && ! pods_talk "$peer" "$node" 1400 && pods_talk "$peer" "$bystander" 1400
}

stage() { narrow_tunnel; }
heal() { widen_tunnel; }
symptom() { only_small_packets_pass; }
