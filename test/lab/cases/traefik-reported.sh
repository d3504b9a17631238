# Real Traefik, with hosts from public reports that have a good certificate and ready endpoints, and do not serve.
#   middleware: traefik/traefik#6807, a middleware is named without its namespace.
#   entrypoint: developmentseed/eoapi-k8s#539, the router is tied to the plain entry point.
#   loop: argoproj/argo-cd#2953, the backend gets plain HTTP and redirects it to HTTPS.
#   dashboard: traefik/traefik#4197, the backend speaks TLS with a certificate that Traefik cannot verify.
code=ingress-backend-down
. "$HERE/certs.sh"
. "$HERE/traefik.sh"
FAULTY=(middleware entrypoint loop dashboard)
ROUTER=traefik.ingress.kubernetes.io/router

# world_service NAME PORT-NAME PORT TARGET-PORT: a Service whose one endpoint is nginx on world.
world_service() {
  printf -- '---\n%s\n' "{apiVersion: v1, kind: Service, metadata: {name: $1}, spec: {ports: [{name: $2, port: $3, targetPort: $4}]}}" \
    "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: $1, labels: {kubernetes.io/service-name: $1}},
      addressType: IPv4, ports: [{name: $2, port: $4}], endpoints: [{addresses: [$RESOLVER], conditions: {ready: true}}]}"
}
gives() { [[ $(subject=$2.example.com visit -o /dev/null -w '%{http_code}') == "$1" ]]; }

stage() {
  publish "${FAULTY[@]}"
  in_shop <<<''
  mint wildcard '-10 days' '+80 days' '*.example.com'
  kubectl -n shop create secret tls wildcard --cert="$CERTS/wildcard.crt" --key="$CERTS/wildcard.key"
  { world_service app http 80 8080; world_service argocd http 80 8081; world_service dashboard https 443 8443
    app_ingress middleware traefik "$(to app)" wildcard
    app_ingress entrypoint traefik "$(to app)" wildcard
    app_ingress loop traefik "$(to argocd)" wildcard
    app_ingress dashboard traefik "$(to dashboard / 443)" wildcard
  } | to_shop
  kubectl -n shop annotate ingress middleware "$ROUTER.middlewares=stripprefix@kubernetescrd"
  kubectl -n shop annotate ingress entrypoint "$ROUTER.entrypoints=web"
  start_traefik
  sites <<CONF
server { listen 8080; listen 8443 ssl; ssl_certificate certs/default.crt; ssl_certificate_key certs/default.key; $APP }
server { listen 8081; return 307 https://\$host\$request_uri; }
CONF
  within 20 symptom
}
symptom() { gives 404 middleware && gives 404 entrypoint && gives 307 loop && gives 500 dashboard; }
repair() {
  local name
  kubectl -n shop annotate ingress middleware entrypoint "$ROUTER.middlewares-" "$ROUTER.entrypoints-"
  for name in loop dashboard; do app_ingress $name traefik "$(to app)" wildcard; done | to_shop
  for name in "${FAULTY[@]}"; do within 20 gives 200 "$name"; done
}
