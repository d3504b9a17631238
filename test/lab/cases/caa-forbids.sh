# The domain's CAA record names another CA than the one that is asked. All else works.
code=acme-name-not-issuable subject=store.example.com
stage() {
  world_address "$PUBLIC_LB"; record "store A $PUBLIC_LB" '@ CAA 0 issue "pki.goog"'; serve_solver
  issuing "$subject" "$PUBLIC_LB" "$PUBLIC_CA"
}
repair() { record '@ CAA 0 issue "letsencrypt.org"'; }
symptom() { challenge_passes "$subject" && [[ $(ask node1 +short example.com CAA) == '0 issue "pki.goog"' ]]; }
