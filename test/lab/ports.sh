# What the cases about closed ports share. They source this file.
CONTROL_PLANE=192.168.77.10
NEW_FLOW='ct direction original'

# serve_in_shop NAME NODE POD-PORT SERVICE-PORT: a web server on that node, behind a Service at 10.96.0.80.
serve_in_shop() {
  kubectl create namespace shop
  kubectl -n shop apply -f - <<YAML
apiVersion: apps/v1
kind: Deployment
metadata: {name: $1}
spec:
  selector: {matchLabels: {app: $1}}
  template:
    metadata: {labels: {app: $1}}
    spec:
      nodeName: $2
      terminationGracePeriodSeconds: 0
      containers: [{name: $1, image: "localhost/pause:lab", command: [/busybox, httpd, -f, -p, "$3"]}]
YAML
  kubectl -n shop expose deployment "$1" --port="$4" --target-port="$3" --cluster-ip=10.96.0.80
  kubectl -n shop rollout status "deployment/$1" --timeout=60s
}
# opens NODE PORT: a pod there gets an answer from that Service.
opens() { from_pod "$1" curl -s -m 2 --noproxy '*' "http://10.96.0.80:$2/"; }

# register_webhook Validating|Mutating FAILURE-POLICY CLIENT-CONFIG: it is called for new Secrets in shop.
register_webhook() {
  kubectl apply -f - <<YAML
apiVersion: admissionregistration.k8s.io/v1
kind: $1WebhookConfiguration
metadata: {name: shop}
webhooks:
  - name: check.shop.example.com
    clientConfig: $3
    failurePolicy: $2
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE]}]
    namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: shop}}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 2
YAML
}
unregister_webhook() { kubectl delete validatingwebhookconfiguration,mutatingwebhookconfiguration shop --ignore-not-found; }

# The control plane may open only the ports that a private cluster allows by default.
narrow_control_plane() {
  local host
  for host in $NODES; do drop "$host" forward "ip saddr $CONTROL_PLANE $NEW_FLOW tcp dport != { 443, 10250 }"; done
}
# closed_to_control_plane PORT: at the faulty node, while other pods still reach that port.
closed_to_control_plane() {
  local target; target=$(pod_ip "$node"):$1
  times_out lab on cp "$target" && ! times_out from_pod "$peer" "$target"
}
