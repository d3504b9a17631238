# No fault: checkout can reach the two pods of orders. A scenario adds policies and calls `enforce`.
. "$HERE/policies.sh"
web_pod() {
  cat <<YAML
---
apiVersion: v1
kind: Pod
metadata: {name: $1, labels: {app: ${1%-*}, shard: "${1#*-}"}}
spec:
  nodeName: $2
  serviceAccountName: web
  terminationGracePeriodSeconds: 0
  containers: [{name: web, image: "localhost/pause:lab", command: [/busybox, httpd, -f, -p, "8080"]}]
YAML
}
stage() {
  kubectl create namespace shop
  kubectl -n shop create serviceaccount web
  { web_pod checkout-0 "$peer"; web_pod orders-0 "$node"; web_pod orders-1 "$bystander"; } | kubectl -n shop apply -f -
  kubectl -n shop create service clusterip orders --tcp=80:8080
  add_admin_kinds
  kubectl -n shop wait pod --all --for=condition=Ready --timeout=60s
  within 30 symptom
}
symptom() { lab pod shop checkout-0 curl -s -m 2 --noproxy '*' http://orders/; }
