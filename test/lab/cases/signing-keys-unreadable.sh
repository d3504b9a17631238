# The cluster lets no service account read its signing keys, so only a TokenReview can verify an agent.
. "$HERE/control-plane.sh"
code=
DISCOVERY=system:service-account-issuer-discovery

bind_discovery() { kubectl patch clusterrolebinding "$DISCOVERY" --type merge -p "{\"subjects\":$1}"; }
stage() {
  kubectl get clusterrole whydns-aggregator -o 'jsonpath={.rules}' >"$saved_rules"
  jq -c 'map(select(.nonResourceURLs | not))' "$saved_rules" | set_rules
  bind_discovery '[]'
}
heal() {
  allow
  bind_discovery '[{"kind":"Group","apiGroup":"rbac.authorization.k8s.io","name":"system:serviceaccounts"}]'
}
symptom() { api_answers && ! kubectl "${AS_AGGREGATOR[@]}" get --raw /openid/v1/jwks &>/dev/null; }
