# HTTPRoutes and OpenShift Routes that nothing takes, an HTTPRoute whose Service is missing, and two that work.
code=ingress-not-admitted
imitated="the case writes the status that a Gateway's controller and a router would write"

GATEWAY_CLAIM='type: Accepted, status: "False", reason: NotAllowedByListeners'
ROUTER_CLAIM='type: Admitted, status: "False", reason: HostAlreadyClaimed'
# http_route NAME GATEWAY CONDITION [SERVICE]
http_route() {
  printf -- '---\n%s\n' "{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: $1},
    spec: {parentRefs: [{name: $2}], hostnames: [$1.example.com], rules: [{backendRefs: [{name: ${4:-web}, port: 80}]}]},
    status: {parents: [${3:+{parentRef: {name: $2\}, conditions: [{$3\}]\}}]}}"
}
# openshift_route NAME CONDITION
openshift_route() {
  printf -- '---\n%s\n' "{apiVersion: route.openshift.io/v1, kind: Route, metadata: {name: $1},
    spec: {host: $1.example.com, to: {kind: Service, name: web}},
    status: {ingress: [{host: $1.example.com, routerCanonicalHostname: www.example.com, conditions: [{$2}]}]}}"
}
kinds() { cat "$HERE/gateway-api.yaml"; echo ---; cat "$HERE/openshift-routes.yaml"; }
ACCEPTED='type: Accepted, status: "True"' ADMITTED='type: Admitted, status: "True"'

stage() {
  kinds | kubectl apply -f -
  kinds | kubectl wait --for=condition=Established -f -
  record {refused,orphan,ignored,unresolved,claimed,accepted,admitted}" A $LB"
  sites <<CONF
server { listen 80 default_server; return 404; }
server { listen 80; server_name accepted.example.com admitted.example.com; return 200 shop; }
server { listen 80; server_name unresolved.example.com; return 500; }
CONF
  { echo "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway, metadata: {name: edge},
      spec: {gatewayClassName: nginx, listeners: [{name: http, port: 80, protocol: HTTP}]}, status: {addresses: [{value: $LB}]}}"
    http_route refused edge "$GATEWAY_CLAIM"
    http_route orphan egde ''
    http_route ignored edge ''
    http_route unresolved edge "$ACCEPTED" missing
    http_route accepted edge "$ACCEPTED"
    openshift_route claimed "$ROUTER_CLAIM"
    openshift_route admitted "$ADMITTED"
  } | in_shop
}
symptom() { ends_with 404 refused.example.com && ends_with 500 unresolved.example.com; }
repair() {
  local name
  sites <<<'server { listen 80; return 200 shop; }'
  { for name in refused orphan ignored unresolved; do http_route "$name" edge "$ACCEPTED"; done
    openshift_route claimed "$ADMITTED"
  } | in_shop
}
heal() { kinds | kubectl delete --ignore-not-found -f -; }
