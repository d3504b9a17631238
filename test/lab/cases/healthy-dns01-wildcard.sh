# Healthy: a wildcard and its base name share one TXT name, so the second Challenge waits its turn with no record.
subject=shop.example.com
. "$HERE/dns01.sh"
DOMAIN=example.com NAMES="example.com, '*.example.com'" SINCE='-30 seconds'
# The base name has no address, and needs none. The zone still holds a TXT value from an earlier issuance.
stage() {
  site '_acme-challenge TXT bGVmdC1vdmVyLWZyb20tYW4tZWFybGllci1vcmRlci0'; serve default; issuer "$DNS01"
  no_acme; ordered; chall "$(not_propagated)" 1 "$TXT" true
  chall '{state: pending}' 2 c2Vjb25kLXR4dC12YWx1ZS1mb3ItdGhlLWxhYi0wMTI
}
symptom() { [[ $(kubectl -n shop get challenges -o name | wc -l) == 2 ]]; }
# cert-manager is told to use only its resolver, so it does not miss the zone's servers.
recursive_only() {
  close_port_53
  kubectl -n shop patch challenge web-tls-1-77-1 --type=merge -p '{"status":{"reason":null}}'
}
