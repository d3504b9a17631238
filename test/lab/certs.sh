# What a case may use to stage certificates and their issuance. The helpers act on the case's `subject`.
# `issuer` here takes the place of the one in hosts.sh.

# These addresses look public, and exist only on the lab's world.
PUBLIC=93.184.216.34 PUBLIC6=2606:2800:220:1::34 TLD=93.184.216.50 NS1=93.184.216.51 NS2=93.184.216.52
RESOLVER=192.168.77.1 CERTS=$WORLD/certs
CA=https://acme-v02.api.letsencrypt.org # only ever text
HTTP01='{http01: {ingress: {ingressClassName: nginx}}}'
DNS01="{dns01: {rfc2136: {nameserver: '$NS1:53'}}}"
TXT=dHh0LXZhbHVlLWZvci10aGUtbGFiLW9ubHktMDEyMzQ
at() { date -u -d "$1" +%FT%TZ; }

heal() {
  lab on world ip addr flush dev lan label lan:case
  lab on world ip -6 addr flush dev lo scope global
  kubectl delete clusterissuers --all
  kubectl delete namespace other cert-manager --ignore-not-found
}

## The world

# public_dns [RECORD...]: com delegates example.com to two servers, neither of which is the resolver.
# All three read example.com.zone, until `diverge` freezes a copy for one.
public_dns() (
  cd "$WORLD"
  lab on world sh -c 'for a; do ip addr replace $a/32 dev lan label lan:case; done' - $PUBLIC $TLD $NS1 $NS2
  soa() { printf '$TTL 5\n@ SOA %s admin.example.com. 1 60 60 60 600\n' "$1"; }
  { soa a.tld.com.; printf '%s\n' '@ NS a.tld' "a.tld A $TLD" 'example NS ns'{1,2}.example "ns1.example A $NS1" "ns2.example A $NS2"; } >com.zone
  { soa ns1; printf '%s\n' '@ NS ns'{1,2} "ns A $RESOLVER" "ns1 A $NS1" "ns2 A $NS2" "www A $LB" "$@"; } >example.com.zone
  rm -f ns2.zone resolver.zone; converge ns2; converge resolver
  printf '%s {\n  bind %s\n  file %s.zone\n}\n' . $RESOLVER root com $RESOLVER com dev $RESOLVER dev corp.test $RESOLVER corp.test \
    example.com $RESOLVER resolver com $TLD com example.com $NS1 example.com example.com $NS2 ns2 >Corefile
  lab reload
)
# diverge|converge ns2|resolver
diverge() { cp --remove-destination "$WORLD/example.com.zone" "$WORLD/$1.zone"; }
converge() { ln -sf example.com.zone "$WORLD/$1.zone"; }
unrecord() { sed -i "/$1/d" "$WORLD/example.com.zone"; lab reload; }

# mint FILE FROM UNTIL [NAME]: a certificate from the lab's CA, which visitors trust.
mint() (
  mkdir -p "$CERTS"; cd "$CERTS"
  local new='openssl req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes' name=${4:-$subject}
  [[ -f ca.crt ]] || {
    $new -x509 -subj '/CN=Lab CA' -days 365 -keyout ca.key -out ca.crt
    $new -x509 -subj '/O=Acme Co/CN=Kubernetes Ingress Controller Fake Certificate' -addext subjectAltName=DNS:ingress.local \
      -days 365 -keyout default.key -out default.crt
    printf '%s\n' '[ca]' default_ca=lab '[lab]' database=index new_certs_dir=. certificate=ca.crt private_key=ca.key rand_serial=yes \
      default_md=sha256 policy=any copy_extensions=copy unique_subject=no '[any]' commonName=supplied >ca.conf; : >index
  }
  $new -subj "/CN=$name" -addext "subjectAltName=DNS:$name" -keyout "$1.key" |
    openssl ca -config ca.conf -batch -notext -in /dev/stdin -out "$1.crt" \
      -startdate "$(date -u -d "$2" +%y%m%d%H%M%SZ)" -enddate "$(date -u -d "$3" +%y%m%d%H%M%SZ)"
) 2>/dev/null

# serve CERT [CONF]: the controller serves the host with that certificate; `default` is its own self-signed one.
APP='location / { return 200 shop; }'
serve() {
  [[ -f $CERTS/default.crt ]] || mint current '-10 days' '+80 days'
  sites <<CONF
server { listen 80 default_server; listen 443 ssl default_server; return 404;
  ssl_certificate certs/default.crt; ssl_certificate_key certs/default.key; }
server { listen 80; listen 443 ssl; server_name $subject;
  ssl_certificate certs/$1.crt; ssl_certificate_key certs/$1.key; ${2:-$APP} }
${MORE_SITES:-}
CONF
}

## The cluster

crds() { kubectl wait --for=condition=Established crd --all; }

# backend [NAMESPACE]: a ready pod for the Service `web`, which `ingress` in hosts.sh leaves without endpoints.
backend() {
  within 20 kubectl -n "${1:-shop}" run web --image=localhost/pause:lab --labels=app=web --overrides='{"spec":{"terminationGracePeriodSeconds":0}}'
  kubectl -n "${1:-shop}" wait --for=condition=Ready pod/web --timeout=60s
}
# site [RECORD...]: the host with its public record, its Ingress and a backend.
site() { public_dns "$subject. A $PUBLIC" "$@"; ingress "$subject" "$PUBLIC"; backend; }
no_acme() { kubectl -n shop annotate ingress web cert-manager.io/issuer-; }

# put KIND NAME SPEC STATUS: one of cert-manager's objects, owned by OWNER. It leaves a reference to itself in PUT.
put() {
  local api=cert-manager.io/v1 uid
  [[ $1 != Order && $1 != Challenge ]] || api=acme.$api
  uid=$(kubectl -n "${NS:-shop}" apply -o 'jsonpath={.metadata.uid}' -f - <<YAML
apiVersion: $api
kind: $1
metadata: {name: $2, ownerReferences: [${OWNER:-}]}
spec: $3
status: $4
YAML
  )
  PUT="{apiVersion: $api, kind: $1, name: $2, uid: $uid, controller: true}"
}
# condition TYPE STATUS REASON MESSAGE [WHEN]
condition() { echo "{type: $1, status: '$2', reason: $3, message: $(jq -n --arg m "$4" '$m'), lastTransitionTime: '$(at "${5:-${SINCE:--2 hours}}")'}"; }
REF='issuerRef: {group: cert-manager.io, kind: Issuer, name: acme}'
names() { echo "dnsNames: [${NAMES:-$subject}]"; }

# issuer SOLVER [KIND [CONDITION]]
issuer() {
  ISSUER_SOLVER=$1
  put "${2:-Issuer}" acme "{acme: {server: '$CA/directory', privateKeySecretRef: {name: acme-account}, solvers: [$1]}}" \
    "{conditions: [${3:-$(condition Ready True ACMEAccountRegistered 'The ACME account was registered with the ACME server')}]}"
}
certificate() { put Certificate web-tls "{secretName: web-tls, $(names), $REF}" "$1"; }
secret() { kubectl -n "${NS:-shop}" create secret tls web-tls --cert="$CERTS/$1.crt" --key="$CERTS/$1.key"; }
# issued FILE: a Ready Certificate and its Secret, for a minted certificate.
issued() {
  local from until
  { IFS== read -r _ from; IFS== read -r _ until; } < <(openssl x509 -in "$CERTS/$1.crt" -noout -dates)
  secret "$1"
  certificate "{notBefore: '$(at "$from")', notAfter: '$(at "$until")', renewalTime: '$(at "$until -30 days")', revision: ${REVISION:-1},
    conditions: [$(condition Ready True Ready 'Certificate is up to date and has not expired' "$from")]}"
}
NO_SECRET='Issuing certificate as Secret does not exist'
request() { OWNER=$PUT put CertificateRequest web-tls-1 "{request: Y3Ny, $REF}" "{conditions: [$(condition Ready False "$1" "$2")]}"; }
order() { OWNER=$PUT put Order web-tls-1-77 "{request: Y3Ny, $(names), $REF}" "$1"; ORDER=$PUT; }
# requested MESSAGE: a first issuance whose CertificateRequest waits.
requested() {
  certificate "{conditions: [$(condition Ready False DoesNotExist "$NO_SECRET"), $(condition Issuing True DoesNotExist "$NO_SECRET")]}"
  request Pending "$1"
}
# ordered: the same, as far as a pending Order.
ordered() { requested 'Waiting on certificate issuance from order shop/web-tls-1-77: "pending"'; order "{state: pending, url: '$CA/acme/order/1/77'}"; }
# order_failed STATE REASON: a first issuance that has failed, and waits out cert-manager's backoff.
order_failed() {
  local SINCE='-20 minutes' why="Failed to wait for order resource \"web-tls-1-77\" to become ready: order is in \"$1\" state: $2"
  certificate "{failedIssuanceAttempts: 2, lastFailureTime: '$(at "$SINCE")', conditions: [$(condition Ready False DoesNotExist "$NO_SECRET" '-2 hours'),
    $(condition Issuing False Failed "The certificate request has failed to complete and will be retried: $why")]}"
  request Failed "$why"
  order "{state: $1, reason: $(jq -n --arg m "$2" '$m'), failureTime: '$(at "$SINCE")'}"
}
# chall STATUS [N [KEY [WILDCARD]]]: the Order's Challenge, by the issuer's solver.
chall() {
  local type=HTTP-01 key=$KEY
  [[ $ISSUER_SOLVER != *dns01* ]] || type=DNS-01 key=${3:-$TXT}
  OWNER=$ORDER put Challenge "web-tls-1-77-${2:-1}" "{type: $type, dnsName: ${DOMAIN:-$subject}, wildcard: ${4:-false}, token: $TOKEN, key: $key,
    url: '$CA/acme/chall/1/${2:-1}', authorizationURL: '$CA/acme/authz/1/${2:-1}', $REF, solver: $ISSUER_SOLVER}" "$1"
}
waiting() { echo "{presented: ${2:-true}, processing: true, state: pending, reason: $(jq -n --arg m "$1" '$m')}"; }
# refused DETAIL: the status of a Challenge that the CA has failed. Its solver is gone.
refused() { echo "{presented: false, processing: false, state: invalid,
  reason: 'Error accepting authorization: acme: authorization error for $subject: 403 urn:ietf:params:acme:error:unauthorized: $1'}"; }
PROPAGATION='Waiting for DNS-01 challenge propagation:'
not_propagated() { waiting "$PROPAGATION DNS record for \"${DOMAIN:-$subject}\" not yet propagated"; }
# dns01 STATUS [SOLVER]: a first issuance by DNS-01, while the controller serves its default certificate.
dns01() { serve default; issuer "${2:-$DNS01}"; ordered; chall "$1"; }
publish_txt() { record "_acme-challenge.${DOMAIN:-$subject}. TXT $TXT"; }

# warning API KIND NAME COMPONENT REASON MESSAGE
warning() {
  kubectl create -f - <<YAML
apiVersion: v1
kind: Event
metadata: {generateName: $3., namespace: shop}
type: Warning
reason: $5
source: {component: $4}
lastTimestamp: $(at now)
involvedObject: {apiVersion: $1, kind: $2, namespace: shop, name: $3, uid: $(kubectl -n shop get "$2" "$3" -o 'jsonpath={.metadata.uid}')}
message: $(jq -n --arg m "$6" '$m')
YAML
}

## Symptoms

# visit [CURL-ARGS]: the host over HTTPS, from outside. 60 is curl's exit for a certificate that it rejects.
visit() { lab on world curl -s -m 5 --noproxy '*' --cacert "$CERTS/ca.crt" "$@" "https://$subject/"; }
served() { lab on world openssl s_client -connect "$PUBLIC:443" -servername "$subject" </dev/null 2>/dev/null | openssl x509 -noout "$@"; }
serves_default() { served -subject | grep -q Fake; }
# challenge_code CURL-ARGS: the status that the challenge path gives to the outside.
challenge_code() { lab on world curl -s -m 5 --noproxy '*' -o /dev/null -w '%{http_code}' "$@" "http://$subject$CHALLENGE_PATH"; }
CA_AGENT="Mozilla/5.0 (compatible; Let's Encrypt validation server; +https://www.letsencrypt.org)"
SELF_AGENT='cert-manager-challenges/v1.18.2 (linux/amd64) cert-manager/0000000'
# outside SERVER TYPE: what that server says of the challenge's name.
outside() { lab on world dig +short +time=2 +tries=1 "@$1" "$2" "_acme-challenge.${DOMAIN:-$subject}"; }
txt_at() { outside "$1" TXT | grep -q "$TXT"; }
# self_check: cert-manager's DNS-01 check, from a pod. Follow CNAMEs, climb to the zone, ask each of its servers.
self_check() {
  from_pod node1 bash -c 'd="dig +time=2 +tries=1" name=_acme-challenge.$0.
    while next=$($d +short CNAME $name) || exit; [[ $next ]]; do name=$next; done
    zone=$name
    until [[ $($d +noall +answer SOA $zone | awk "NR == 1 { print \$4 }") == SOA ]]; do zone=${zone#*.}; [[ $zone ]] || exit 1; done
    servers=$($d +short NS $zone) && [[ $servers ]] || exit 1
    for ns in $servers; do $d +short @$ns TXT $name | grep -q $1 || exit 1; done' "${DOMAIN:-$subject}" "$TXT"
}
