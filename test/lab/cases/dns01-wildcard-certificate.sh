# A host is served under a wildcard certificate, whose solver follows a wildcard CNAME to the load balancer's name.
code=acme-dns01-cname-mismatch subject=shop.example.com
. "$HERE/dns01.sh"
DOMAIN=example.com NAMES="example.com, '*.example.com'"
stage() {
  site '* CNAME lb.corp.test.'; serve default; issuer "$FOLLOWING"; no_acme; ordered
  chall "$(waiting 'DNS update failed. Server replied: NOTAUTH' false)" 1 "$TXT" true
  chall '{state: pending}' 2 c2Vjb25kLXR4dC12YWx1ZS1mb3ItdGhlLWxhYi0wMTI
}
symptom() { [[ $(outside $NS1 CNAME) == lb.corp.test. ]]; }
repair() { issuer "$DNS01"; publish_txt; finish; }
