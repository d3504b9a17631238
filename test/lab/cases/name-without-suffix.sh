# A public CA is asked for a name under a private top-level domain. All else works.
code=acme-name-not-issuable subject=shop.corp.test
stage() {
  world_address "$PUBLIC_LB"; search_records "\$a shop A $PUBLIC_LB"; serve_solver
  issuing "$subject" "$PUBLIC_LB" "$PUBLIC_CA"
}
repair() { challenge "$subject" "$PRIVATE_CA"; }
symptom() { asks_public_ca && challenge_passes "$subject"; }
