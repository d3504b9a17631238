# kubernetes/ingress-nginx#6135: the backend Service selects on a label that its pod lacks, so the host answers 503.
code=ingress-backend-down subject=shop.example.com
. "$HERE/certs.sh"
stage() {
  site; mint current '-10 days' '+80 days'; issuer "$HTTP01"; issued current
  kubectl -n shop set selector service web app=web,instance=web-dev; serve current 'return 503;'
}
symptom() { [[ $(visit -o /dev/null -w '%{http_code}') == 503 && -z $(kubectl -n shop get endpointslices -o 'jsonpath={..addresses}') ]]; }
repair() { kubectl -n shop set selector service web app=web; serve current; }
