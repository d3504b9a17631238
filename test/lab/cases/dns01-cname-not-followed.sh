# The challenge's name is a CNAME to a delegated name, and the solver lacks cnameStrategy Follow.
code=acme-dns01-cname-mismatch subject=shop.example.com
. "$HERE/dns01.sh"
# An RFC 2136 server ignores a TXT added beside a CNAME and reports success, so the Challenge counts as presented.
stage() { site "_acme-challenge.$subject. CNAME shop.acme"; dns01 "$(not_propagated)"; }
symptom() { [[ $(outside $NS1 CNAME) == shop.acme.* ]] && ! self_check; }
mend() { record "shop.acme TXT $TXT"; }
repair() { mend; finish; }
