# kubernetes/kubernetes#109575: healthy; the load balancer admits only the office's range, which kube-proxy also enforces on pods, and no ACME is used.
subject=shop.example.com
. "$HERE/certs.sh"
stage() {
  site; no_acme; mint current '-10 days' '+80 days'; secret current; serve current
  kubectl -n shop expose pod web --name=controller --type=LoadBalancer --port=80,443 --overrides="{\"spec\":{\"loadBalancerSourceRanges\":[\"${PUBLIC%.*}.0/24\"]}}"
  kubectl -n shop patch service controller --subresource=status --type=merge -p "{\"status\":{\"loadBalancer\":{\"ingress\":[{\"ip\":\"$PUBLIC\"}]}}}"
  within 30 symptom
}
symptom() { from_pod node1 curl -sk -m 2 --noproxy '*' "https://$subject/"; (($? == 28)) && [[ $(visit) == shop ]]; }
