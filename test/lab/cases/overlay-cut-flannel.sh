# A firewall drops the tunnel's packets at one node of a cluster that has flannel's annotations and DaemonSet.
# FLANNEL_NAMESPACE chooses where that DaemonSet is.
code=overlay-broken subject=$node
imitated="flannel's objects are staged, but its pods only sleep; the tunnel is the lab's own VXLAN"
NAMESPACE=${FLANNEL_NAMESPACE:-kube-system}
KEY=flannel.alpha.coreos.com
stage() {
  local host
  for host in $NODES; do
    kubectl annotate --overwrite node "$host" "$KEY/backend-type=vxlan" "$KEY/public-ip=192.168.77.1${host#node}"
  done
  kubectl create namespace "$NAMESPACE" --dry-run=client -o yaml | kubectl apply -f -
  kubectl -n "$NAMESPACE" apply -f - <<YAML
apiVersion: v1
kind: ConfigMap
metadata: {name: kube-flannel-cfg}
data: {net-conf.json: '{"Network": "10.244.0.0/16", "Backend": {"Type": "vxlan"}}'}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: kube-flannel-ds}
spec:
  selector: {matchLabels: {app: flannel}}
  template:
    metadata: {labels: {app: flannel, tier: node}}
    spec:
      hostNetwork: true
      terminationGracePeriodSeconds: 0
      containers: [{name: kube-flannel, image: "localhost/pause:lab"}]
YAML
  kubectl -n "$NAMESPACE" rollout status daemonset/kube-flannel-ds --timeout=60s
  drop "$node" input 'udp dport 8472'
}
heal() {
  kubectl -n "$NAMESPACE" delete daemonset/kube-flannel-ds configmap/kube-flannel-cfg --ignore-not-found
  kubectl annotate node --all "$KEY/backend-type-" "$KEY/public-ip-"
  [[ $NAMESPACE == kube-system ]] || kubectl delete namespace "$NAMESPACE" --ignore-not-found
}
symptom() { ! pods_talk "$peer" "$node" && pods_talk "$peer" "$bystander" && hosts_talk "$peer" "$node"; }
