# The Ingress asks for an Issuer, and only a ClusterIssuer has that name.
code=certificate-issuer-broken subject=shop.example.com
. "$HERE/certs.sh"
stage() {
  site; serve default; issuer "$HTTP01" ClusterIssuer
  requested 'Referenced "Issuer" not found: issuer.cert-manager.io "acme" not found'
}
symptom() { kubectl get clusterissuer acme && ! kubectl -n shop get issuer acme && serves_default; }
repair() { issuer "$HTTP01"; }
