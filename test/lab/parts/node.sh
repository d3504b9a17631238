# Starting, adding and removing nodes.

start_kubelet() {
  local host=$1 n=${1#node}
  stop "$host" kubelet
  daemon "$host" kubelet kubelet --config "$LAB/$host/kubelet.yaml" --kubeconfig "$LAB/$host/kubelet.conf" \
    --node-ip "$(each_family "$(node_ip "$n")" "$(node_ip6 "$n")")"
}

restart_kubelet() {
  [[ -f $LAB/${1:-}/kubelet.yaml ]] || { echo "lab: no node '${1:-}'" >&2; exit 2; }
  start_kubelet "$1"
  await "the kubelet on $1" on "$1" curl -sf --noproxy '*' http://127.0.0.1:10248/healthz
}

# Prints the pod ranges of node N as a JSON list.
pod_ranges() { each_family "10.244.$1.0/24" "fd00:244:$1::/64" | jq -Rc 'split(",")'; }

# start_node N [IMAGE-ARCHIVE...]
start_node() {
  local n=$1 host=node$1 dir=$LAB/node$1 mtu=1450 mode=iptables
  [[ ! -f $LAB/nftables ]] || mode=nftables
  ! has_ipv6 || mtu=1430
  add_host "$host" $((10 + n))
  join_overlay "$n"
  control_plane_route add "$n"
  kubeconfig "$host/kubelet" "/O=system:nodes/CN=system:node:$host"
  mkdir -p "$dir/cni"
  cat >"$dir/cni/10-lab.conflist" <<JSON
{"cniVersion": "1.0.0", "name": "lab", "plugins": [
  {"type": "bridge", "bridge": "cni0", "mtu": $mtu, "isDefaultGateway": true, "hairpinMode": true,
   "ipam": {"type": "host-local", "ranges": $(pod_ranges "$n" | jq -c 'map([{subnet: .}])')}},
  {"type": "portmap", "capabilities": {"portMappings": true}}]}
JSON
  cat >"$dir/containerd.toml" <<TOML
version = 2
root = "$dir/containerd"
[plugins."io.containerd.internal.v1.opt"]
  path = "$dir/opt"
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "localhost/pause:lab"
  disable_cgroup = true
  disable_apparmor = true
  restrict_oom_score_adj = true
  cni = { bin_dir = "/usr/lib/cni", conf_dir = "$dir/cni" }
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = { BinaryName = "$LAB/runc" }
TOML
  cat >"$dir/kubelet.yaml" <<YAML
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $LAB/pki/ca.crt}}
clusterDNS: ["$(primary "$CLUSTER_DNS" "$CLUSTER_DNS6")"]
clusterDomain: cluster.local
cgroupsPerQOS: false
enforceNodeAllocatable: []
protectKernelDefaults: true
oomScoreAdj: 0
failSwapOn: false
localStorageCapacityIsolation: false
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 1Mi}
volumePluginDir: $dir/volume-plugins
YAML
  daemon "$host" containerd containerd --config "$dir/containerd.toml"
  await "containerd on $host" on "$host" ctr version
  for image in "$TOOLS"/images/{pause,coredns}.tar "${@:2}"; do on "$host" ctr -n k8s.io images import "$image" >/dev/null; done
  start_kubelet "$host"
  daemon "$host" kube-proxy kube-proxy --kubeconfig "$KUBECONFIG" --proxy-mode "$mode" --bind-address "$(primary 0.0.0.0 ::)" \
    --cluster-cidr "$(each_family 10.244.0.0/16 fd00:244::/32)" --oom-score-adj 0 --conntrack-max-per-core 0
}

await_node() {
  await "node$1" kube wait --for=condition=Ready "node/node$1" --timeout=5s
  kube patch node "node$1" -p "$(pod_ranges "$1" | jq -c '{spec: {podCIDR: .[0], podCIDRs: .}}')" >/dev/null
}

# Adds a node, with the images that were built so far.
join() {
  local n=$(($(node_count) + 1)) archive=$LAB/images.tar images peer
  ((n <= 9)) || { echo "lab: between 1 and 9 nodes" >&2; exit 2; }
  mapfile -t images < <(on node1 ctr -n k8s.io images ls -q | grep -v -e ^sha256: -e @ -e '/coredns:lab$')
  on node1 ctr -n k8s.io images export "$archive" "${images[@]}"
  echo "$n" >"$LAB/nodes"
  node_records "$n" >>"$LAB/world/corp.test.zone"
  reload_world
  for peer in $(seq $((n - 1))); do overlay_peer add "$n" | on "node$peer" sh -e; done
  start_node "$n" "$archive"
  rm "$archive"
  await_node "$n"
}

# Switches off the last node and then deletes its Node, as an autoscaler does after draining it.
leave() {
  local n peer
  n=$(node_count)
  ((n > 1)) || { echo "lab: between 1 and 9 nodes" >&2; exit 2; }
  on world ip link del "node$n"
  stop_host "$LAB/node$n/init.pid"
  kube delete node "node$n" --ignore-not-found >/dev/null
  echo $((n - 1)) >"$LAB/nodes"
  for peer in $(seq $((n - 1))); do overlay_peer del "$n" | on "node$peer" sh -e; done
  control_plane_route del "$n"
  rm -rf "${LAB:?}/node$n"
}
