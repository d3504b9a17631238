# The way into a pod's network.

# Sets the caller's `node` and `pid` to where a pod's first container runs.
locate() {
  local id
  read -r node id < <(kube -n "$1" get pod "$2" \
    -o jsonpath='{.spec.nodeName} {.status.containerStatuses[0].containerID}{"\n"}')
  pid=$(on "$node" ctr -n k8s.io tasks ls | awk -v id="${id#*//}" '$1 == id {print $2}')
  [[ -n $pid ]] || { echo "lab: pod $1/$2 is not running" >&2; exit 1; }
}

# Prints a pod's network namespace as a path for `nsenter --net`, good for as long as its container runs.
pod_netns() {
  local node pid
  locate "$1" "$2"
  echo "/proc/$(cat "$LAB/$node/init.pid")/root/proc/$pid/ns/net"
}

# Runs a command in a pod's network with the pod's resolv.conf, using this machine's programs.
in_pod() {
  local node pid
  locate "$1" "$2"
  shift 2
  on "$node" nsenter -t "$pid" -n unshare -m sh -ec \
    'cat "/proc/$0/root/etc/resolv.conf" >"/run/resolv.$0"; mount --bind "/run/resolv.$0" /etc/resolv.conf; exec "$@"' "$pid" "$@"
}
