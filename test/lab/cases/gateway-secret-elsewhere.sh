# A Gateway's listener takes its Secret from its own namespace, and the Certificate was made in another.
code=certificate-served-wrong subject=route.example.com
. "$HERE/many-certs.sh"
listener_takes() {
  object "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: edge, namespace: shop},
    spec: {gatewayClassName: nginx, listeners: [{name: https, port: 443, protocol: HTTPS, hostname: $subject, tls: {certificateRefs: [$1]}}]},
    status: {addresses: [{type: IPAddress, value: $PUBLIC}]}}"
}
stage() {
  kubectl apply -f - <"$HERE/gateway-api.yaml"
  kubectl wait --for=condition=Established -f - <"$HERE/gateway-api.yaml"
  many_hosts route
  mint route '-10 days' '+80 days'
  object '{apiVersion: v1, kind: Namespace, metadata: {name: other}}'
  other_issuer ClusterIssuer own-ca 'ca: {secretName: root}' "$(condition Ready True KeyPairVerified '')"
  certified route "$(ready_with route)" 'kind: ClusterIssuer, name: own-ca' '' other
  listener_takes '{name: route}'
  object "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web, namespace: shop},
    spec: {parentRefs: [{name: edge}], hostnames: [$subject], rules: [{backendRefs: [{name: web, port: 80}]}]},
    status: {parents: [{parentRef: {name: edge}, conditions: [{type: Accepted, status: 'True'}]}]}}"
  apply_objects; start_serving
}
repair() { listener_takes '{name: route, namespace: other}'; serves route route; start_serving; apply_objects; }
heal() {
  kubectl delete --ignore-not-found -f - <"$HERE/gateway-api.yaml"
  kubectl delete clusterissuers --all
  kubectl delete namespace other --ignore-not-found
}
symptom() { serves_default; }
