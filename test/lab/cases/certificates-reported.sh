# Hosts from public reports whose certificate visitors refuse, and two that are healthy.
#   staging: cert-manager/cert-manager#2632, the issuer is Let's Encrypt's staging server.
#   chain: istio/istio#38152, the Secret holds a bought certificate without its intermediate.
#   a.deep: rancher/rancher#30691, a wildcard covers only one label, so the controller serves its default.
#   second: cert-manager/cert-manager#2941, its Certificate writes to the same Secret as that of `first`.
#   mutual: kubernetes/ingress-nginx#7176, healthy, and answers 400 to a client with no certificate.
#   fallback: nginx/kubernetes-ingress#426, healthy, names no Secret and gets the wildcard that is the controller's default.
code=certificate-served-wrong
. "$HERE/many-certs.sh"
STAGING=https://acme-staging-v02.api.letsencrypt.org
CONFLICT='Secret was issued for "first". If this message is not transient, you might have two conflicting Certificates pointing to the same secret.'

# bought LABEL CA-SUBJECT [SIGNED-BY-LAB]: a certificate as a public CA makes them, from the intermediate LABEL-ca.
bought() (
  cd "$CERTS"
  local new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 90'
  $new -subj "$2" ${3:+-CA ca.crt -CAkey ca.key} -keyout "$1-ca.key" -out "$1-ca.crt"
  $new -subj "/CN=$1.example.com" -CA "$1-ca.crt" -CAkey "$1-ca.key" -keyout "$1.key" -out "$1.crt" \
    -addext "subjectAltName=DNS:$1.example.com" -addext basicConstraints=CA:FALSE -addext certificatePolicies=2.23.140.1.2.1 \
    -addext 'authorityInfoAccess=caIssuers;URI:http://ca.example.com/intermediate.crt'
) 2>/dev/null
add_intermediate() { cat "$CERTS/$1-ca.crt" >>"$CERTS/$1.crt"; }
# from_secret LABEL SECRET STATUS
from_secret() {
  object "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: $1, namespace: shop},
    spec: {secretName: $2, dnsNames: [$1.example.com], issuerRef: {name: acme}}, status: {$3}}"
}

stage() {
  many_hosts staging chain a.deep first second mutual fallback
  mint wildcard '-10 days' '+80 days' '*.example.com'
  other_issuer Issuer letsencrypt "acme: {server: '$STAGING/directory', solvers: [$HTTP01]}" "$(condition Ready True ACMEAccountRegistered '')"
  bought staging "/C=US/O=(STAGING) Let's Encrypt/CN=(STAGING) Pseudo Plum E5"; add_intermediate staging; serves staging staging
  routed staging; certified staging "$(ready_with staging)" 'name: letsencrypt'
  bought chain '/C=GB/O=Example Trust/CN=Example Trust DV Server CA' yes; serves chain chain; routed chain
  routed a.deep "$(tls_entry a.deep wildcard)"
  minted first '-1 day' '+89 days'; routed first "$(tls_entry first shared)"; from_secret first shared "$(ready_with first)"
  routed second "$(tls_entry second shared)"
  from_secret second shared "conditions: [$(condition Ready False IncorrectCertificate "$CONFLICT")]"
  routed mutual "$(tls_entry mutual wildcard)" "nginx.ingress.kubernetes.io/auth-tls-verify-client: 'on'"
  APP="ssl_verify_client on; ssl_client_certificate certs/ca.crt; $APP" serves mutual wildcard
  routed fallback '{hosts: [fallback.example.com]}'; serves fallback wildcard
  apply_objects; admit; start_serving
}
repair() {
  local label
  for label in staging a.deep second; do mint $label '-1 day' '+89 days' $label.example.com; done
  add_intermediate chain
  SERVERS=
  for label in staging chain a.deep first second; do serves $label $label; done
  for label in mutual fallback; do serves $label wildcard; done
  certified staging "$(ready_with staging)"
  routed second; certified second "$(ready_with second)"
  start_serving; apply_objects
}
symptom() {
  local label
  subject=fallback.example.com visit -f || return
  for label in staging chain a.deep second; do ! subject=$label.example.com visit || return; done
}
