# The cluster's resolver has a private zone of the same name, so the self check never sees the public TXT record.
code=acme-dns01-check-blocked subject=shop.example.com
. "$HERE/dns01.sh"
stage() {
  site
  printf '%s\n' '$TTL 5' '@ SOA ns admin 1 60 60 60 600' '@ NS ns' "ns A $RESOLVER" "www A $LB" "$subject. A $LB" >"$WORLD/private.zone"
  ln -sf private.zone "$WORLD/resolver.zone"
  publish_txt; dns01 "$(not_propagated)"
}
symptom() { txt_at $NS1 && txt_at $NS2 && ! self_check; }
mend() { converge resolver; lab reload; }
repair() { mend; finish; }
