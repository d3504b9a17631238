# Real Traefik, with one host for each way in which a backend can be down, and hosts that only look so.
code=ingress-backend-down
. "$HERE/traefik.sh"

stage() {
  publish missing port empty path refusing fine rootless classless
  web_pod
  { app_service app; app_service empty typo; app_service refusing web 9090
    app_ingress missing traefik "$(to missing)"
    app_ingress port traefik "$(to app / 8080)"
    app_ingress empty traefik "$(to empty)"
    app_ingress path traefik "$(to app), $(to missing /api)"
    app_ingress refusing traefik "$(to refusing)"
    app_ingress fine traefik "$(to app)"
    # The application answers this path with a 404 of its own.
    app_ingress rootless traefik "$(to app /v1)"
    # With no class of its own set, Traefik takes such an Ingress.
    app_ingress classless '' "$(to app)"
  } | to_shop
  start_traefik
  within 20 symptom
}
symptom() {
  has_status 200 fine.example.com && has_status 200 classless.example.com && has_status 404 missing.example.com &&
    has_status 404 port.example.com && has_status 502 refusing.example.com
}
repair() {
  { app_service missing; app_service empty; app_service refusing; app_ingress port traefik "$(to app)"; } | to_shop
  local name
  for name in missing port empty refusing; do within 20 has_status 200 "$name.example.com"; done
}
