# One node's firewall rejects all that the control plane sends to its pods, and an aggregated API runs there.
code=webhook-unreachable subject=$node
. "$HERE/ports.sh"
stage() {
  serve_in_shop api "$node" 4443 443
  lab on "$node" nft "table inet fault { chain forward { type filter hook forward priority 0;
    ip saddr $CONTROL_PLANE $NEW_FLOW reject with icmp type admin-prohibited; }; }"
  kubectl apply -f - <<YAML
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.shop.example.com}
spec:
  {group: shop.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100,
   insecureSkipTLSVerify: true, service: {namespace: shop, name: api}}
YAML
}
heal() { kubectl delete apiservice v1.shop.example.com --ignore-not-found; }
symptom() { ! lab on cp busybox ping -c1 -W1 "$(pod_ip "$node")" && pods_talk "$peer" "$node"; }
