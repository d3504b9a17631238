# The cluster's resolver has a private zone of the same name, so the self check never sees the public TXT record.
code=acme-dns01-check-blocked subject=shop.example.com
. "$HERE/dns01.sh"
stage() { site; private_zone; publish_txt; dns01 "$(not_propagated)"; }
symptom() { txt_at $NS1 && txt_at $NS2 && ! self_check; }
mend() { converge resolver; lab reload; }
repair() { mend; finish; }
