# Three working hosts stop resolving because the upstream resolver is unreachable. That is one fault.
code=dns-upstream-timeout
stage() {
  local name
  record {one,two,three}" A $LB"; serve_solver
  for name in one two three; do ingress "$name.example.com" "$LB" "$name"; done
  challenge one.example.com "$PRIVATE_CA" one
  drop world input "$(to_port 53)"
}
repair() { undrop; }
symptom() { ! challenge_passes one.example.com && challenge_passes one.example.com --resolve "one.example.com:80:$LB"; }
