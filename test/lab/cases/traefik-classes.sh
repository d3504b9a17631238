# Real Traefik that takes only its own class, with Ingresses that it leaves alone.
code=ingress-not-admitted
. "$HERE/traefik.sh"

other_team() { { app_service app; app_ingress taken traefik "$(to app)"; } | kubectl -n other apply -f -; }
has_address() { [[ -n $(kubectl -n shop get ingress "$1" -o 'jsonpath={.status.loadBalancer.ingress}') ]]; }
stage() {
  publish classless misspelt edited taken fine
  web_pod
  { app_service app
    app_ingress classless '' "$(to app)"
    app_ingress misspelt treafik "$(to app)"
    for name in edited taken fine; do app_ingress "$name" traefik "$(to app)"; done
  } | to_shop
  start_traefik --providers.kubernetesingress.ingressclass=traefik
  # Traefik leaves its address in the status of an Ingress that it has let go.
  within 20 has_address edited
  app_ingress edited public "$(to app)" | to_shop
  kubectl create namespace other
  other_team
  within 20 symptom
}
symptom() { has_status 200 fine.example.com && has_status 404 classless.example.com && has_status 404 edited.example.com; }
repair() {
  local name
  kubectl -n other delete ingress taken
  for name in classless misspelt edited; do app_ingress "$name" traefik "$(to app)"; done | to_shop
  for name in classless misspelt edited; do within 20 has_status 200 "$name.example.com"; done
}
heal() { stop_traefik; kubectl delete namespace other --ignore-not-found; }
