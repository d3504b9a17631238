# The pod network between nodes.

# Prints the commands that add (or del) the overlay's way to node N: a route and a static neighbour.
overlay_peer() {
  local verb=$1 n=$2 mac=02:00:00:00:00:0$2
  if has_ipv4; then
    echo "ip neigh $verb 10.244.$n.0 lladdr $mac dev overlay"
    echo "bridge fdb $verb $mac dev overlay dst $(node_ip "$n")"
    echo "ip route $verb 10.244.$n.0/24 via 10.244.$n.0 dev overlay onlink"
  fi
  has_ipv6 || return 0
  echo "ip neigh $verb fd00:244:$n:: lladdr $mac dev overlay6"
  echo "bridge fdb $verb $mac dev overlay6 dst $(node_ip6 "$n")"
  echo "ip route $verb fd00:244:$n::/64 via fd00:244:$n:: dev overlay6 onlink"
}

# A VXLAN overlay on UDP 8472. As with flannel, each family has a tunnel of its own.
join_overlay() {
  local n=$1 peer
  {
    if has_ipv4; then
      echo "sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1"
      echo "ip link add overlay address 02:00:00:00:00:0$n mtu 1450 type vxlan id 1 dstport 8472 local $(node_ip "$n") dev eth0 nolearning"
      echo "ip addr add 10.244.$n.0/32 dev overlay; ip link set overlay up"
      echo "nft 'table ip overlay { chain out { type nat hook postrouting priority 100; ip saddr 10.244.0.0/16 ip daddr != 10.244.0.0/16 masquerade; }; }'"
    fi
    if has_ipv6; then
      echo "sysctl -qw net.ipv6.conf.all.forwarding=1 net.bridge.bridge-nf-call-ip6tables=1"
      echo "ip link add overlay6 address 02:00:00:00:00:0$n mtu 1430 type vxlan id 2 dstport 8472 local $(node_ip6 "$n") dev eth0 nolearning"
      echo "ip addr add fd00:244:$n::/128 dev overlay6; ip link set overlay6 up"
      echo "nft 'table ip6 overlay { chain out { type nat hook postrouting priority 100; ip6 saddr fd00:244::/32 ip6 daddr != { fd00:244::/32, ff00::/8 } masquerade; }; }'"
    fi
    for peer in $(seq "$(node_count)"); do ((peer == n)) || overlay_peer add "$peer"; done
  } | on "node$n" sh -e
}

# Like a control plane with a tunnel into the cluster: the API server's proxy can reach pods.
control_plane_route() {
  ! has_ipv4 || on cp ip route "$1" "10.244.$2.0/24" via "$(node_ip "$2")"
  ! has_ipv6 || on cp ip route "$1" "fd00:244:$2::/64" via "$(node_ip6 "$2")"
}
