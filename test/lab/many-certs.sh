# What a case may use to stage many hosts at once, each with a certificate in another state. A host LABEL is
# LABEL.example.com, and its Ingress, Certificate and Secret are all called LABEL.
. "$HERE/certs.sh"
SECOND=93.184.216.35
OBJECTS= SERVERS=

# many_hosts LABEL...: their records, a backend, and an ACME issuer that is Ready.
many_hosts() {
  public_dns "${@/%/ A $PUBLIC}"
  in_shop <<<''
  backend
  issuer "$HTTP01"
  mint current '-10 days' '+80 days' www.example.com
}
object() { OBJECTS+=$'\n---\n'$1; }
apply_objects() { kubectl apply -f - <<<"$OBJECTS"; OBJECTS=; }

# routed LABEL [TLS [ANNOTATIONS]]
routed() {
  object "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: $1, namespace: shop, annotations: {${3:-}}},
    spec: {ingressClassName: nginx, tls: [${2-$(tls_entry "$1")}], rules: [{host: $1.example.com,
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}"
  ROUTED+=" $1"
}
tls_entry() { echo "{hosts: [$1.example.com], secretName: ${2:-$1}}"; }
admit() { local label; for label in $ROUTED; do ingress_address "$PUBLIC" "$label" & done; wait; }

# certified LABEL STATUS [ISSUER-REF [NAMES [NAMESPACE]]]
certified() {
  object "{apiVersion: cert-manager.io/v1, kind: Certificate, metadata: {name: $1, namespace: ${5:-shop}},
    spec: {secretName: $1, dnsNames: [${4:-$1.example.com}], issuerRef: {${3:-name: acme}}}, status: {$2}}"
}
# other_issuer KIND NAME SPEC CONDITION
other_issuer() {
  object "{apiVersion: cert-manager.io/v1, kind: $1, metadata: {name: $2, namespace: shop}, spec: {$3}, status: {conditions: [$4]}}"
}
# requested_for LABEL CONDITIONS: the request of a Certificate that has been applied.
requested_for() {
  local uid
  uid=$(kubectl -n shop get certificate "$1" -o 'jsonpath={.metadata.uid}')
  OWNER="{apiVersion: cert-manager.io/v1, kind: Certificate, name: $1, uid: $uid}" put CertificateRequest "$1-1" '{}' "{conditions: [$2]}"
}

# first_issuance WHEN: the status of a Certificate that has been issuing since then.
first_issuance() {
  echo "conditions: [$(condition Ready False DoesNotExist "$NO_SECRET" "$1"), $(condition Issuing True DoesNotExist "$NO_SECRET" "$1")]"
}
# ready_with FILE [CONDITION]: the status of a Certificate that holds a minted one, and is due at two thirds of its life.
ready_with() {
  local from until
  { IFS== read -r _ from; IFS== read -r _ until; } < <(openssl x509 -in "$CERTS/$1.crt" -noout -dates)
  local due=$((($(date -d "$from" +%s) + 2 * $(date -d "$until" +%s)) / 3))
  echo "notBefore: '$(at "$from")', notAfter: '$(at "$until")', renewalTime: '$(at "@$due")', revision: 2,
    conditions: [$(condition Ready True Ready 'Certificate is up to date and has not expired' "$from")${2:+, $2}]"
}

# serves LABEL FILE [ADDRESS]
serves() {
  SERVERS+="server { listen ${3:-$PUBLIC}:443 ssl; server_name $1.example.com;
    ssl_certificate certs/$2.crt; ssl_certificate_key certs/$2.key; $APP }"
}
# minted LABEL FROM UNTIL: the host serves a certificate of its own.
minted() { mint "$1" "$2" "$3" "$1.example.com"; serves "$1" "$1"; }
# Every other host gets the controller's default.
start_serving() {
  sites <<CONF
server { listen 80 default_server; listen $PUBLIC:443 ssl default_server; return 404;
  ssl_certificate certs/default.crt; ssl_certificate_key certs/default.key; }
$SERVERS
CONF
}
