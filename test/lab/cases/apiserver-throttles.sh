# Priority and fairness puts the aggregator on a level with one seat and no queue, and a slow upload
# by a neighbour holds that seat. The API server answers the aggregator with 429 and Retry-After.
. "$HERE/control-plane.sh"
CURL="curl -s --http1.1 --noproxy 192.168.77.10 --cacert $LAB/pki/ca.crt -o /dev/null"
API_URL=https://192.168.77.10:6443
stage() {
  kubectl apply -f - <<YAML
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: { name: crowded }
spec: { type: Limited, limited: { nominalConcurrencyShares: 0, borrowingLimitPercent: 0, limitResponse: { type: Reject } } }
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: { name: crowded }
spec:
  priorityLevelConfiguration: { name: crowded }
  matchingPrecedence: 500
  rules:
    - subjects:
        - { kind: ServiceAccount, serviceAccount: { namespace: whydns, name: whydns-aggregator } }
        - { kind: ServiceAccount, serviceAccount: { namespace: lab, name: default } }
      resourceRules: [{ verbs: ['*'], apiGroups: ['*'], resources: ['*'], namespaces: ['*'], clusterScope: true }]
YAML
  kubectl wait flowschema/crowded --for=condition=Dangling=False --timeout=20s
  echo "Authorization: Bearer $(kubectl -n lab create token default)" >"$LAB/cp/neighbour"
  keep_running cp "while sleep 0.05; do $CURL -m 55 -H @$LAB/cp/neighbour -H 'Content-Type: application/json' \
    -H 'Content-Length: 1000000' -d '{' $API_URL/apis/authentication.k8s.io/v1/selfsubjectreviews; done"
  within 20 symptom
}
restore() {
  stop_running cp
  kubectl delete flowschema/crowded prioritylevelconfiguration/crowded --ignore-not-found
}
heal() { restore; }
symptom() { [[ $(lab on cp $CURL -m 2 -w '%{http_code}' -H "@$LAB/cp/neighbour" "$API_URL/api/v1/nodes") == 429 ]]; }
