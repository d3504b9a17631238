# Four names that only Certificates ask for, each with a fault of its own.
subject=shop.example.com
. "$HERE/dns01.sh"
NOT_OURS='DNS update failed. Server replied: NOTAUTH'
stage() {
  public_dns '*.apps CNAME lb.corp.test.' "live.apps A $PUBLIC" '_acme-challenge.moved CNAME moved.corp.test.' '_acme-challenge.old TXT b2xkLXZhbHVl'
  kubectl create namespace shop; issuer "$DNS01"
  asks apps '*.apps.example.com' "$FOLLOWING" "$(waiting "$NOT_OURS" false)"
  asks moved moved.example.com "$FOLLOWING" "$(waiting "$NOT_OURS" false)"
  asks refused refused.example.com "$DNS01" "$(waiting 'DNS update failed: dns: bad authentication' false)"
  asks old old.example.com "$DNS01" "$(DOMAIN=old.example.com not_propagated)"
}
symptom() { ! DOMAIN=old.example.com txt_at $NS1 && [[ $(DOMAIN=apps.example.com outside $NS1 CNAME) == lb.corp.test. ]]; }
mend() {
  edit_records '/^_acme-challenge.moved/d'
  record '_acme-challenge.'{apps,moved,refused,old}" TXT $TXT"
}
repair() { mend; kubectl -n shop delete challenges,certificates --all; }
# Something outside the cluster serves a name under the wildcard, with a certificate of its own.
serve_covered_name() { local subject=live.apps.example.com; mint live '-10 days' '+80 days'; serve live; }
