# Certificates that look broken and are not. The lab's CA is a private one, which whydns does not trust.
. "$HERE/many-certs.sh"
stage() {
  many_hosts young renewing fresh plain through brief bought
  world_address $SECOND; record "cdn A $SECOND"
  routed young; certified young "$(first_issuance '-3 minutes')"
  routed renewing; minted renewing '-61 days' '+29 days'
  certified renewing "$(ready_with renewing "$(condition Issuing True Renewing 'Renewing certificate as renewal was scheduled' '-2 minutes')")"
  # The CA has dated the new one an hour back, and the controller has yet to load it.
  routed fresh; minted fresh '-60 days' '+30 days'; mint next '-1 hour' '+90 days' fresh.example.com; certified fresh "$(ready_with next)"
  routed cdn; minted cdn '-10 days' '+80 days'; certified cdn "$(ready_with cdn)"
  mint edge '-40 days' '+50 days' cdn.example.com; serves cdn edge $SECOND
  routed plain ''
  routed through '' 'nginx.ingress.kubernetes.io/ssl-passthrough: "true"'; minted through '-10 days' '+80 days'
  routed brief; minted brief '-10 hours' '+14 hours'; certified brief "$(ready_with brief)"
  routed bought; minted bought '-320 days' '+45 days'
  other_issuer Issuer dns "acme: {server: '$CA/directory', solvers: [$DNS01]}" "$(condition Ready True ACMEAccountRegistered '')"
  other_issuer Issuer own 'selfSigned: {}' "$(condition Ready True IsReady '')"
  certified wildcard "$(ready_with current)" 'name: dns' "apps.example.com, '*.apps.example.com'"
  certified webhook "$(ready_with current)" 'name: own' 'hook.shop.svc, localhost'
  apply_objects; admit; start_serving
}
symptom() { subject=young.example.com serves_default; }
