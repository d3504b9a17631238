# What the cases about network policies share. They source this file.
ADMIN_KINDS=adminnetworkpolicies,baselineadminnetworkpolicies,clusternetworkpolicies
# A case gives its policies this label, so that they can be told from whydns's own.
STAGED=lab=staged

add_admin_kinds() {
  kubectl apply -f - <"$HERE/admin-policies.yaml"
  kubectl wait --for=condition=Established -f - <"$HERE/admin-policies.yaml"
}
policy_kinds() {
  if kubectl get crd clusternetworkpolicies.policy.networking.k8s.io &>/dev/null; then echo "networkpolicies,$ADMIN_KINDS"; else echo networkpolicies; fi
}

# enforce: every node drops what the policies deny, in open connections too. Call it again after pods or policies change.
enforce() {
  local rules host
  rules=$(kubectl get "namespaces,nodes,pods,$(policy_kinds)" -A -o json | jq -r -f "$HERE/enforcer.jq")
  for host in $NODES; do lab on "$host" nft -f - <<<"$rules"; done
}
stop_enforcing() {
  local host
  for host in $NODES; do lab on "$host" nft 'add table inet policies; delete table inet policies'; done
}

# policy NAMESPACE NAME SPEC
policy() {
  kubectl apply -f - <<<"{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {namespace: $1, name: $2, labels: {lab: staged}}, spec: $3}"
}
default_deny() { policy "$1" default-deny '{podSelector: {}, policyTypes: [Ingress, Egress]}'; }

# remove_own_policy NAME: one of the manifest's NetworkPolicies is gone until the case is healed.
remove_own_policy() {
  kubectl -n whydns get networkpolicy "$1" -o json | jq 'del(.metadata | .uid, .resourceVersion, .creationTimestamp, .generation)' >>"$LAB/own-policies.json"
  kubectl -n whydns delete networkpolicy "$1"
}

delete_policies() { kubectl delete "$(policy_kinds)" -A -l "$STAGED" --wait=false; }
remove_policies() {
  stop_enforcing
  delete_policies
  kubectl delete --ignore-not-found -f - <"$HERE/admin-policies.yaml"
  [[ ! -s $LAB/own-policies.json ]] || kubectl apply -f - <"$LAB/own-policies.json"
  rm -f "$LAB/own-policies.json"
}
heal() { remove_policies; }
