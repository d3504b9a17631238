# Real Traefik as its Helm chart sets it up: it redirects to HTTPS, and answers 503 for a Service with no endpoint.
code=ingress-backend-down
. "$HERE/certs.sh"
. "$HERE/traefik.sh"

over_tls() { [[ $(lab on world curl -sk -m 3 --noproxy '*' -o /dev/null -w '%{http_code}' "https://$2") == "$1" ]]; }
stage() {
  publish empty path
  web_pod
  mint wildcard '-10 days' '+80 days' '*.example.com'; secret wildcard
  { app_service app; app_service empty typo
    app_ingress empty traefik "$(to empty)" web-tls
    app_ingress path traefik "$(to app), $(to empty /api)" web-tls
  } | to_shop
  kubectl -n shop delete service web
  start_traefik --providers.kubernetesingress.allowemptyservices --entrypoints.web.http.redirections.entrypoint.to=websecure
  within 20 symptom
}
symptom() { over_tls 503 empty.example.com/ && over_tls 503 path.example.com/api && over_tls 200 path.example.com/; }
repair() { app_service empty | to_shop; within 20 over_tls 200 empty.example.com/; }
