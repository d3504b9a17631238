# What cases use to cut pods off from the world outside the cluster.
unmasquerade() { local host; for host; do lab on "$host" nft flush chain ip overlay out; done; }
masquerade() {
  local host
  unmasquerade "$@"
  for host; do lab on "$host" nft 'add rule ip overlay out ip saddr 10.244.0.0/16 ip daddr != 10.244.0.0/16 masquerade'; done
}
pod_gets_out() { from_pod "$1" curl -s -m 2 --noproxy '*' "http://$LB/"; }
host_gets_out() { lab on "$1" curl -s -m 2 --noproxy '*' "http://$LB/"; }
