# No fault of the cluster: Services that work, and Services that their owner got wrong. The caller is checkout-0 on $peer.
. "$HERE/egress.sh"
. "$HERE/cases/mtu-blackhole.sh"
code='' subject=''

# pod NAME NODE LISTEN-ADDRESS LABELS [MORE-OF-THE-CONTAINER]
pod() {
  echo "--- {apiVersion: v1, kind: Pod, metadata: {name: $1, labels: {$4}}, spec: {nodeName: $2, serviceAccountName: web,
    hostname: $1, subdomain: headless, terminationGracePeriodSeconds: 0, containers: [{name: web, image: 'localhost/pause:lab',
    command: [/busybox, httpd, -f, -p, '$3'], ports: [{name: http, containerPort: 8080}], ${5:-}}]}}" | sed 's/^--- /---\n/'
}
service() { printf -- '---\n{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {%s}}\n' "$1" "$2"; }
TO_HTTP='ports: [{port: 80, targetPort: http}]'

objects() {
  pod checkout-0 "$peer" 8080 'app: checkout, pool: mixed'
  pod orders-0 "$node" 8080 'app: orders'
  pod loopback-0 "$bystander" 127.0.0.1:8080 'app: loopback, pool: mixed'
  pod unready-0 "$bystander" 8080 'app: unready' 'readinessProbe: {tcpSocket: {port: 9999}}'
  service orders "type: NodePort, selector: {app: orders}, ports: [{port: 80, targetPort: http, nodePort: 30080}]"
  service checkout "selector: {app: checkout}, $TO_HTTP"
  service headless "clusterIP: None, selector: {app: orders}, $TO_HTTP"
  service alias 'type: ExternalName, externalName: orders.shop.svc.cluster.local'
  service wrong-port 'selector: {app: orders}, ports: [{port: 80, targetPort: 9090}]'
  service datagrams 'selector: {app: orders}, ports: [{port: 8125, protocol: UDP}]'
  service typo "selector: {app: ordrs}, $TO_HTTP"
  service unready "selector: {app: unready}, $TO_HTTP"
  service unnamed 'selector: {app: orders}, ports: [{port: 80, targetPort: web}]'
  service elsewhere "internalTrafficPolicy: Local, selector: {app: orders}, $TO_HTTP"
  service loopback "selector: {app: loopback}, $TO_HTTP"
  service mixed "selector: {pool: mixed}, $TO_HTTP"
}
opens() { lab pod shop checkout-0 curl -s -m 2 --noproxy '*' "http://$1/"; }

stage() {
  kubectl create namespace shop
  kubectl -n shop create serviceaccount web
  objects | kubectl -n shop apply -f -
  kubectl -n shop wait pod checkout-0 orders-0 loopback-0 --for=condition=Ready --timeout=90s
  within 30 symptom
}
symptom() { opens orders && opens checkout && ! opens wrong-port && ! opens loopback; }

# These add a fault of the cluster to the staged case, or take it away.
cut_overlay() { drop "$node" input 'udp dport 8472'; }
mend_overlay() { undrop; }
stall_proxy() {
  signal_proxy STOP "$peer"
  service late "selector: {app: orders}, $TO_HTTP" | kubectl -n shop apply -f -
}
filter_port() { drop "$node" forward 'iifname overlay tcp dport 8080'; }
block_egress() { undrop; unmasquerade "$peer"; }
silence_upstream() { masquerade "$peer"; drop world input "$(to_port 53)"; }
limit_size() { undrop; narrow_tunnel; }
heal() { signal_proxy CONT "$peer"; masquerade "$peer"; widen_tunnel; }

# These add rarer kinds of Service and caller.
add_rarer() {
  local address
  address=$(kubectl -n shop get pod orders-0 -o 'jsonpath={.status.podIP}')
  {
    service manual 'ports: [{port: 80}]'
    service forgotten 'ports: [{port: 80}]'
    service balanced "type: LoadBalancer, selector: {app: orders}, $TO_HTTP"
    printf -- '---\n%s\n' "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
      metadata: {name: manual, labels: {kubernetes.io/service-name: manual}}, ports: [{port: 8080}], endpoints: [{addresses: [$address]}]}"
    pod on-host "$peer" 18080 'app: on-host' | sed 's/spec: {/&hostNetwork: true, dnsPolicy: ClusterFirstWithHostNet, /; s/8080}/18080}/'
  } | kubectl -n shop apply -f -
  kubectl -n shop patch service balanced --subresource status -p '{"status": {"loadBalancer": {"ingress": [{"ip": "192.168.77.200"}]}}}'
  kubectl -n shop wait pod on-host --for=condition=Ready --timeout=60s
  within 30 opens manual
  within 30 opens 192.168.77.200
}
