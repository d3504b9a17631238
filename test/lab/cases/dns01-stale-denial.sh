# cert-manager uses only its resolver, and asked it for the record too early. Cluster DNS remembers the denial.
code=acme-dns01-check-blocked subject=shop.example.com
. "$HERE/dns01.sh"
stage() {
  local replica
  site; long_denials
  for replica in $(dns_replicas); do within 10 ask node1 "@$replica" "_acme-challenge.$subject" TXT; done
  publish_txt; dns01 "$(not_propagated)"
}
symptom() { txt_at $NS1 && txt_at $NS2 && ! ask node1 +short "_acme-challenge.$subject" TXT | grep -q "$TXT"; }
mend() { usual_corefile; }
repair() { mend; finish; }
eval "heal() { usual_corefile; $(declare -f heal | tail -n +2); }"
