# A real ingress controller for a case: Traefik on `world`, in place of nginx, at the load balancer's address.
# It reads the cluster's objects and reaches the pods directly. Source it after certs.sh, if the case needs that too.

# start_traefik [FLAG...]
start_traefik() {
  local host
  sites </dev/null
  for host in $NODES; do lab on world ip route replace "10.244.${host#node}.0/24" via "$(node_ip "$host")"; done
  kubectl apply -f - <<<'{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: traefik},
    spec: {controller: traefik.io/ingress-controller}}'
  lab traefik --entrypoints.web.address=:80 --entrypoints.websecure.address=:443 --entrypoints.websecure.http.tls \
    --providers.kubernetesingress.ingressendpoint.ip="$LB" --providers.providersthrottleduration=100ms "$@"
  within 30 lab on world curl -s -m 1 --noproxy '*' "http://$LB/"
}
stop_traefik() {
  lab on world ip route flush root 10.244.0.0/16
  kubectl delete ingressclass traefik --ignore-not-found
}
heal() { stop_traefik; }

# has_status STATUS HOST [PATH]: what Traefik answers over plain HTTP.
has_status() {
  [[ $(lab on world curl -s -m 3 --noproxy '*' -o /dev/null -w '%{http_code}' -H "Host: $2" "http://$LB${3:-/}") == "$1" ]]
}

# web_pod: the pod `web`, whose server answers / and /api on port 8080, and has a 404 of its own for the rest.
web_pod() {
  in_shop <<YAML
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  serviceAccountName: web
  terminationGracePeriodSeconds: 0
  containers:
    - name: web
      image: localhost/pause:lab
      command: [/busybox, sh, -c, 'echo shop >/index.html; echo api >/api; exec /busybox httpd -f -p 8080 -h /']
YAML
  kubectl -n shop wait pod web --for=condition=Ready --timeout=60s
}

# The next three print objects or parts of them.
# app_service NAME [APP [TARGET-PORT]]
app_service() {
  printf -- '---\n%s\n' "{apiVersion: v1, kind: Service, metadata: {name: $1},
    spec: {selector: {app: ${2:-web}}, ports: [{port: 80, targetPort: ${3:-8080}}]}}"
}
# to SERVICE [PATH [PORT]]
to() { echo "{path: ${2:-/}, pathType: Prefix, backend: {service: {name: $1, port: {number: ${3:-80}}}}}"; }
# app_ingress NAME CLASS PATHS [SECRET]: the Ingress of NAME.example.com.
app_ingress() {
  local host=$1.example.com
  printf -- '---\n%s\n' "{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: $1}, spec: {${2:+ingressClassName: $2,}
    ${4:+tls: [{hosts: [$host], secretName: $4\}],} rules: [{host: $host, http: {paths: [$3]}}]}}"
}
to_shop() { kubectl -n shop apply -f -; }
# publish NAME...: records that lead to Traefik. Call it before start_traefik.
publish() { record "${@/%/ A $LB}"; }
