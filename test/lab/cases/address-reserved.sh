# A public CA is asked for a host whose only address is private. The self check passes.
code=acme-name-not-issuable subject=www.example.com
stage() { serve_solver; issuing "$subject" "$LB" "$PUBLIC_CA"; }
repair() { world_address "$PUBLIC_LB"; edit_records "s/^www A .*/www A $PUBLIC_LB/"; ingress_address "$PUBLIC_LB"; }
symptom() { asks_public_ca && challenge_passes "$subject" && ask node1 +short "$subject" | grep -qx "$LB"; }
