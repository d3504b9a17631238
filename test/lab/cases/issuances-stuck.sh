# Issuances and renewals that fail or never begin, with issuers that are Ready.
code=certificate-not-issued
. "$HERE/many-certs.sh"
LABELS='denied renewal unasked refused blocked'
PAIR='blocked.example.com, absent.example.com'
# ordered_for LABEL NAME CHALLENGE-STATUS
ordered_for() {
  requested_for "$1" "$(condition Ready False Pending 'Waiting on certificate issuance from order')"
  OWNER=$PUT put Order "$1-1-7" "{dnsNames: [$2]}" '{state: pending}'
  OWNER=$PUT put Challenge "$1-1-7-1" "{type: HTTP-01, dnsName: $2, token: $TOKEN, key: $KEY, url: '$CA/acme/chall/1', $REF}" "$3"
}
stage() {
  many_hosts $LABELS
  routed denied; certified denied "$(first_issuance '-1 minute')"
  routed renewal; minted renewal '-80 days' '+10 days'
  certified renewal "$(ready_with renewal "$(condition Issuing True Renewing 'Renewing certificate as renewal was scheduled' '-20 days')")"
  routed unasked "$(tls_entry unasked)" 'cert-manager.io/issuer: acme'
  routed refused; certified refused "$(first_issuance '-2 hours')"
  # Its Certificate waits for another name, which has no record.
  routed blocked; certified blocked "$(first_issuance '-2 hours')" '' "$PAIR"
  apply_objects; admit; start_serving
  requested_for denied "$(condition Denied True policy.cert-manager.io 'No policy approved this request')"
  requested_for renewal ''
  ordered_for refused refused.example.com "{state: invalid, reason: 'acme:error:connection: $PUBLIC: Timeout during connect (likely firewall problem)'}"
  ordered_for blocked absent.example.com "$(waiting 'Waiting for HTTP-01 challenge propagation: no such host')"
}
repair() {
  local label
  kubectl -n shop delete challenges,orders,certificaterequests --all
  for label in $LABELS; do minted $label '-1 day' '+89 days'; certified $label "$(ready_with $label)"; done
  start_serving; apply_objects
}
symptom() { subject=denied.example.com serves_default; }
