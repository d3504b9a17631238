# Gateway API is installed while whydns runs, and the first route's host has no record.
code=host-record-missing subject=route.example.com
stage() {
  kubectl create -f - <"$HERE/gateway-api.yaml"
  kubectl wait --for=condition=Established -f - <"$HERE/gateway-api.yaml"
  in_shop <<YAML
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge}
spec: {gatewayClassName: nginx, listeners: [{name: http, port: 80, protocol: HTTP, hostname: "*.example.com"}]}
status: {addresses: [{type: IPAddress, value: $LB}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web}
spec: {parentRefs: [{name: edge}], hostnames: [$subject], rules: [{backendRefs: [{name: web, port: 80}]}]}
status:
  parents:
    - parentRef: {name: edge}
      controllerName: gateway.nginx.org/nginx-gateway-controller
      conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs, status: "True"}]
YAML
}
repair() { record "route A $LB"; }
heal() { kubectl delete --ignore-not-found -f - <"$HERE/gateway-api.yaml"; }
symptom() { kubectl -n shop get httproute web && answers node1 NXDOMAIN "$subject"; }
