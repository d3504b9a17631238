# The site's resolver moves to a new address, and the nodes follow. The DNS replicas keep the copy of resolv.conf that
# they started with, and go on forwarding to the old address. https://github.com/coredns/coredns/issues/6715
. "$HERE/layouts.sh"
code=dns-upstream-timeout subject=$UPSTREAM
NEW_UPSTREAM=192.168.77.3
# The file is mounted into its host, so it is rewritten in place.
point_hosts_at() {
  local host
  for host in cp $NODES; do printf 'nameserver %s\nsearch corp.test\n' "$1" >"$LAB/$host/resolv.conf"; done
}
stage() {
  lab on world ip addr add "$NEW_UPSTREAM/24" dev lan label lan:case
  point_hosts_at "$NEW_UPSTREAM"
  drop world input "ip daddr $UPSTREAM $(to_port 53)"
}
heal() { point_hosts_at "$UPSTREAM"; }
symptom() {
  ! answers "$node" NXDOMAIN "$(fresh).example.com" && lab on "$node" dig +time=1 +tries=1 www.example.com
}
