# What a case may use to stage an ingress host: the objects that controllers would write, and the world around them.
PRIVATE_CA=https://ca.corp.test/acme
# Only ever read as text: nothing in the lab can reach it.
PUBLIC_CA=https://acme-v02.api.letsencrypt.org/acme
# Outside every reserved range. It exists only on the lab's world, and only after `world_address`.
PUBLIC_LB=93.184.216.34

TOKEN=Zm9yLXRoZS1sYWItb25seS0wMTIzNDU2Nzg5YWJjZGU
KEY=$TOKEN.dGh1bWJwcmludC1vZi1hLWxhYi1hY2NvdW50LWtleTA
CHALLENGE_PATH=/.well-known/acme-challenge/$TOKEN

# Pieces of nginx configuration.
SOLVER="location = $CHALLENGE_PATH { return 200 $KEY; } location / { return 404; }"
TO_HTTPS='return 301 https://$host$request_uri;'
PASSWORD='auth_basic shop; auth_basic_user_file /dev/null;'
LOGIN="location / { return 302 /login; }
  location = /login { default_type text/html; return 200 '<form method=post><input type=\"password\" name=p></form>'; }"

record() { printf '%s\n' "$@" >>"$WORLD/example.com.zone"; lab reload; }
# edit_records SED-SCRIPT
edit_records() { sed -i "$1" "$WORLD/example.com.zone"; lab reload; }
sites() { cat >"$WORLD/sites.conf"; lab reload; }
serve_solver() { sites <<<"server { listen 80; $SOLVER }"; }
# The label lets reset_all find these again.
world_address() { lab on world ip addr add "$1/32" dev lan label lan:case; }

# Cluster DNS keeps a denial from example.com for ten minutes.
long_denials() { corefile 's/cache 30/cache 600/'; edit_records 's/^$TTL 5/$TTL 600/'; }
dns_replicas() { kubectl -n kube-system get pod -l k8s-app=kube-dns -o json | jq -r '.items[] | select(.metadata.deletionTimestamp | not).status.podIP'; }

# in_shop: applies the objects on standard input in the tenant's namespace.
in_shop() {
  kubectl -n shop apply -f - <<YAML
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
---
$(cat)
YAML
}

# ingress HOST [ADDRESS [NAME [ISSUER]]]: an Ingress that cert-manager looks after, with its controller's status.
ingress() {
  local name=${3:-web}
  in_shop <<YAML
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: $name, annotations: {cert-manager.io/issuer: ${4:-acme}}}
spec:
  ingressClassName: nginx
  tls: [{hosts: ["$1"], secretName: $name-tls}]
  rules:
    - host: "$1"
      http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
YAML
  [[ -z ${2:-} ]] || ingress_address "$2" "$name"
}
# ingress_address ADDRESS [NAME]
ingress_address() {
  kubectl -n shop patch ingress "${2:-web}" --subresource=status --type=merge \
    -p "{\"status\":{\"loadBalancer\":{\"ingress\":[{\"ip\":\"$1\"}]}}}"
}

# issuer NAME CA SOLVER
issuer() {
  in_shop <<YAML
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: {name: $1}
spec: {acme: {server: "${2%/acme}/directory", privateKeySecretRef: {name: $1-account}, solvers: [$3]}}
YAML
}
HTTP_01='{http01: {ingress: {ingressClassName: nginx}}}'
DNS_01="{dns01: {rfc2136: {nameserver: $UPSTREAM}}}"

# challenge HOST [CA [NAME]]: the pending Challenge that cert-manager would make.
challenge() {
  local ca=${2:-$PRIVATE_CA}
  kubectl -n shop apply -f - <<YAML
apiVersion: acme.cert-manager.io/v1
kind: Challenge
metadata: {name: ${3:-web}-tls-1}
spec:
  type: HTTP-01
  dnsName: $1
  token: $TOKEN
  key: $KEY
  url: $ca/chall/1
  authorizationURL: $ca/authz/1
  issuerRef: {name: acme, kind: Issuer}
  solver: $HTTP_01
status: {presented: true, processing: true, state: pending}
YAML
}
challenge_status() { kubectl -n shop patch challenge web-tls-1 --type=merge -p "{\"status\":$1}"; }

# issuing HOST [ADDRESS [CA]]: an Ingress with an address, in the middle of an issuance.
issuing() { ingress "$1" "${2:-$LB}"; challenge "$1" "${3:-}"; }

# cert-manager labels a solver with this checksum of its host and of its token.
adler32() {
  local a=1 b=0 byte
  for byte in $(printf %s "$1" | od -An -v -tu1); do a=$(((a + byte) % 65521)) b=$(((b + a) % 65521)); done
  echo $((b << 16 | a))
}
solver_labels() {
  echo "{acme.cert-manager.io/http01-solver: 'true', acme.cert-manager.io/http-domain: '$(adler32 "$1")',
    acme.cert-manager.io/http-token: '$(adler32 "$TOKEN")'}"
}
solver_metadata() {
  echo "{name: cm-acme-http-solver-x7k2p, labels: $(solver_labels "$1"), ownerReferences: [{controller: true,
    apiVersion: acme.cert-manager.io/v1, kind: Challenge, name: web-tls-1,
    uid: $(kubectl -n shop get challenge web-tls-1 -o jsonpath='{.metadata.uid}')}]}"
}
# solver_service HOST, solver_pod HOST. The pod only gives the Service an endpoint: nginx serves the key.
solver_service() {
  kubectl -n shop apply -f - <<YAML
apiVersion: v1
kind: Service
metadata: $(solver_metadata "$1")
spec: {selector: $(solver_labels "$1"), ports: [{name: http, port: 8089}]}
YAML
}
solver_pod() {
  within 10 kubectl -n shop get serviceaccount default
  kubectl -n shop apply -f - <<YAML
apiVersion: v1
kind: Pod
metadata: $(solver_metadata "$1")
spec: {terminationGracePeriodSeconds: 0, containers: [{name: acmesolver, image: "localhost/pause:lab"}]}
YAML
  within 30 solver_is_ready
}
solver_is_ready() {
  [[ $(kubectl -n shop get endpointslices -l kubernetes.io/service-name=cm-acme-http-solver-x7k2p \
    -o jsonpath='{.items[*].endpoints[*].conditions.ready}') == true ]]
}

# fetch HOST CURL-ARGS: the challenge's path, as a pod gets it.
fetch() { from_pod node1 curl -skL -m 3 --noproxy '*' "${@:2}" "http://$1$CHALLENGE_PATH"; }
challenge_passes() { [[ $(fetch "$@") == "$KEY" ]]; }
# ends_with STATUS HOST
ends_with() { [[ $(fetch "$2" -o /dev/null -w '%{http_code}') == "$1" ]]; }
asks_public_ca() { [[ $(kubectl -n shop get challenge web-tls-1 -o jsonpath='{.spec.url}') == "$PUBLIC_CA"/* ]]; }
