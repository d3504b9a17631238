# Hosts whose Certificates, where they have one, are Ready, and that serve something else or are about to expire.
code=certificate-served-wrong
. "$HERE/many-certs.sh"
LABELS='expired names older stale elsewhere untls through overdue manual brief'
stage() {
  many_hosts $LABELS
  world_address $SECOND; record "stale A $SECOND"
  object '{apiVersion: v1, kind: Namespace, metadata: {name: other}}'
  other_issuer ClusterIssuer own-ca 'ca: {secretName: root}' "$(condition Ready True KeyPairVerified '')"
  routed expired; minted expired '-92 days' '-2 days'
  routed names; serves names current; certified names "$(ready_with current)" 'kind: ClusterIssuer, name: own-ca' other.example.com
  routed older; minted older '-70 days' '+20 days'; certified older "$(ready_with current)"
  routed stale; minted stale '-10 days' '+80 days'; certified stale "$(ready_with stale)"
  mint before '-70 days' '+20 days' stale.example.com; serves stale before $SECOND
  routed elsewhere; certified elsewhere "$(ready_with current)" 'kind: ClusterIssuer, name: own-ca' '' other
  routed untls ''; certified untls "$(ready_with current)"
  routed through '' 'nginx.ingress.kubernetes.io/ssl-passthrough: "true"'
  routed overdue; minted overdue '-70 days' '+20 days'; certified overdue "$(ready_with overdue)"
  routed manual; minted manual '-360 days' '+5 days'
  routed brief; minted brief '-22 hours' '+2 hours'; certified brief "$(ready_with brief)"
  apply_objects; admit; start_serving
}
repair() {
  local label
  for label in $LABELS; do minted $label '-1 day' '+89 days'; certified $label "$(ready_with $label)"; done
  serves stale stale $SECOND
  start_serving; apply_objects
}
symptom() { subject=elsewhere.example.com serves_default; }
