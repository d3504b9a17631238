# What cases use to change how the kubelets and cluster DNS are set up, one safe step at a time.
CLUSTER_DNS=10.96.0.10
CACHE=169.254.20.10

# set_kubelet KEY VALUE NODE...: the kubelet restarts with that setting, and the node's pods are made anew.
set_kubelet() {
  local line="$1: $2" host
  for host in "${@:3}"; do
    ! grep -qxF "$line" "$LAB/$host/kubelet.yaml" || continue
    sed -i "s|^$1:.*|$line|" "$LAB/$host/kubelet.yaml"
    lab kubelet "$host"
    # The kubelet writes a pod's resolv.conf once.
    replace_pod lab app=client "$host" &
    replace_pod whydns "$POD_AGENTS" "$host"
    wait $!
  done
}
set_nameserver() { set_kubelet clusterDNS "[$1]" "${@:2}"; }
set_domain() { set_kubelet clusterDomain "$@"; }

# finds_service NODE: a Service's short name resolves there, by the pod's nameserver and search list.
finds_service() { [[ $(ask "$1" +search +short kubernetes.default) == 10.96.0.1 ]]; }

dns_rolled_out() { kubectl -n kube-system rollout status deployment/coredns --timeout=60s; }
# write_corefile SED-SCRIPT: unlike `corefile`, leaves the Deployment and the Service as they are.
write_corefile() { sed -n '/^kind: ConfigMap/,/^---/p' "$HERE/coredns.yaml" | sed -e '1i apiVersion: v1' -e "$1" | kubectl apply -f -; }
restart_dns() { kubectl -n kube-system rollout restart deployment/coredns; dns_rolled_out; }

cache_ready() { kubectl -n kube-system rollout status daemonset/node-local-dns --timeout=60s; }
cache_pod() { pods kube-system -l k8s-app=node-local-dns --field-selector "spec.nodeName=$1"; }

# A cache on every node, at a link-local address that the kubelets hand to pods.
add_caches() {
  local host
  for host in $NODES; do lab on "$host" ip addr replace "$CACHE/32" dev lo; done
  kubectl apply -f - <"$HERE/node-local-dns.yaml"
  cache_ready
  set_nameserver "$CACHE" $NODES
}

remove_caches() {
  local host
  set_nameserver "$CLUSTER_DNS" $NODES
  kubectl delete --ignore-not-found -f - <"$HERE/node-local-dns.yaml"
  for host in $NODES; do lab on "$host" ip addr flush dev lo to "$CACHE/32"; done
}

# pods_talk_over 4|6 FROM TO
pods_talk_over() {
  local address
  address=$(kubectl -n lab get pod --field-selector "spec.nodeName=$3" -o "jsonpath={.items[0].status.podIPs[$(($1 == 6))].ip}")
  from_pod "$2" busybox ping -c1 -W1 "$address"
}
