# The same names were issued too often this week, so the CA refuses the Order and no Challenge is made.
code=certificate-not-issued subject=shop.example.com
. "$HERE/certs.sh"
stage() {
  site; serve default; issuer "$HTTP01"
  order_failed errored "Failed to create Order: 429 urn:ietf:params:acme:error:rateLimited: too many certificates (5) for these names, retry after $(at '+30 hours')"
}
symptom() { kubectl -n shop get orders -o yaml | grep -q rateLimited && serves_default; }
repair() { mint current '-1 hour' '+90 days'; issued current; serve current; }
