# A firewall lets pods reach only the resolver on port 53, and cert-manager wants to ask the zone's servers.
code=acme-dns01-check-blocked subject=shop.example.com
. "$HERE/dns01.sh"
stage() { site; publish_txt; close_port_53; dns01 "$(waiting "$PROPAGATION dial tcp $NS1:53: i/o timeout")"; }
symptom() { txt_at $NS1 && ! self_check; }
mend() { lab on world nft flush table inet fault; }
repair() { mend; finish; }
