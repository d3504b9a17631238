# rancher/rancher#37456: the Ingress has no class and none is the default, so the host gets the controller's 404 and its self-signed certificate.
code=ingress-not-admitted subject=shop.example.com
. "$HERE/certs.sh"
# The solver's own Ingress has a class, so the certificate was issued.
stage() {
  crds; public_dns "$subject. A $PUBLIC"; ingress "$subject"; backend
  kubectl -n shop patch ingress web --type=json -p '[{"op": "remove", "path": "/spec/ingressClassName"}]'
  mint current '-10 days' '+80 days'; issuer "$HTTP01"; issued current; serve default 'return 404;'
}
symptom() { [[ $(visit -k -o /dev/null -w '%{http_code}') == 404 ]] && serves_default; }
repair() { kubectl -n shop patch ingress web -p '{"spec": {"ingressClassName": "nginx"}}'; serve current; }
