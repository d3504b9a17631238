# Pods cannot reach the load balancer's address, though nodes can.
code=ingress-unreachable subject=www.example.com
imitated="a firewall drops the packets that missing hairpin NAT would lose"
stage() {
  local host
  for host in $NODES; do drop "$host" forward "ip saddr 10.244.0.0/16 ip daddr $LB"; done
  serve_solver; issuing "$subject"
}
repair() { undrop; }
symptom() { times_out from_pod node1 "$LB:80" && lab on node1 curl -sf -m 2 --noproxy '*' "http://$LB$CHALLENGE_PATH"; }
