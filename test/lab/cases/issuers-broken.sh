# Issuers of each kind that cannot sign, also for names that have no Ingress and no record.
code=certificate-issuer-broken
. "$HERE/many-certs.sh"
EXTERNAL='group: awspca.cert-manager.io, kind: AWSPCAIssuer, name: pca'
issuers() {
  other_issuer ClusterIssuer own-ca 'ca: {secretName: root}' "$(condition Ready "$1" ErrGetKeyPair 'secret "root" not found')"
  other_issuer Issuer vault 'vault: {path: pki/sign/web}' "$(condition Ready "$1" VaultError 'Vault is sealed')"
  other_issuer Issuer account "acme: {server: '$CA/directory', solvers: [$HTTP01]}" \
    "$(condition Ready "$1" ErrRegisterACMEAccount 'contact email has forbidden domain "example.com"')"
}
stage() {
  many_hosts signed vault external
  issuers False
  routed signed; certified signed "$(first_issuance '-2 hours')" 'kind: ClusterIssuer, name: own-ca'
  routed vault; minted vault '-10 days' '+80 days'; certified vault "$(ready_with vault)" 'name: vault'
  routed external; certified external "$(first_issuance '-2 hours')" "$EXTERNAL"
  certified wildcard "$(first_issuance '-2 hours')" 'name: typo' "apps.example.com, '*.apps.example.com'"
  certified unrouted "$(first_issuance '-2 hours')" 'name: account'
  apply_objects; admit; start_serving
  requested_for external "$(condition Ready False Pending 'issuer shop/pca is not ready')"
}
repair() {
  local label
  issuers True
  other_issuer Issuer typo 'selfSigned: {}' "$(condition Ready True IsReady '')"
  for label in signed vault external; do minted $label '-1 day' '+89 days'; done
  certified signed "$(ready_with signed)" 'kind: ClusterIssuer, name: own-ca'
  certified vault "$(ready_with vault)" 'name: vault'
  certified external "$(ready_with external)" "$EXTERNAL"
  certified wildcard "$(ready_with current)" 'name: typo' "apps.example.com, '*.apps.example.com'"
  certified unrouted "$(ready_with current)" 'name: typo'
  start_serving; apply_objects
}
symptom() { subject=signed.example.com serves_default; }
