# Zone transfers have stopped, so one of the two name servers never gets the TXT record.
code=acme-dns01-record-missing subject=shop.example.com
. "$HERE/dns01.sh"
stage() { site; diverge ns2; sed -i '/ SOA /s/ 1 60/ 2 60/' "$WORLD/example.com.zone"; publish_txt; dns01 "$(not_propagated)"; }
symptom() { txt_at $NS1 && ! txt_at $NS2 && ! self_check; }
mend() { converge ns2; lab reload; }
repair() { mend; finish; }
