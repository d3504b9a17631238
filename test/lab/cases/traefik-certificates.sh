# Real Traefik, with one host for each way in which a Secret gives the wrong certificate, and one that is healthy.
code=certificate-served-wrong
. "$HERE/certs.sh"
. "$HERE/traefik.sh"

# tls_secret NAME FROM UNTIL [HOST-NAME [NAMESPACE]]: the Secret NAME-tls.
tls_secret() {
  mint "$1" "$2" "$3" "${4:-$1}.example.com"
  kubectl -n "${5:-shop}" create secret tls "$1-tls" --cert="$CERTS/$1.crt" --key="$CERTS/$1.key" --dry-run=client -o yaml |
    kubectl apply -f -
}
VALID=('-10 days' '+80 days')
FAULTY=(missing elsewhere expired misnamed)
is_trusted() { subject=$1.example.com visit -f; }

stage() {
  local name
  publish "${FAULTY[@]}" fine
  web_pod
  kubectl create namespace other
  tls_secret fine "${VALID[@]}"
  tls_secret elsewhere "${VALID[@]}" elsewhere other
  tls_secret expired '-100 days' '-10 days'
  tls_secret misnamed "${VALID[@]}" old-name
  { app_service app; for name in "${FAULTY[@]}" fine; do app_ingress "$name" traefik "$(to app)" "$name-tls"; done; } | to_shop
  start_traefik
  within 20 symptom
}
symptom() {
  local name
  is_trusted fine || return
  for name in "${FAULTY[@]}"; do ! is_trusted "$name" || return; done
}
repair() {
  local name
  for name in "${FAULTY[@]}"; do tls_secret "$name" "${VALID[@]}"; done
  for name in "${FAULTY[@]}"; do within 20 is_trusted "$name"; done
}
heal() { stop_traefik; kubectl delete namespace other --ignore-not-found; }
