# As on OpenShift, forwarding is off for the node as a whole, and on for the devices that the pod network uses.
. "$HERE/platform-faults.sh"
stage() {
  local host
  for host in $NODES; do
    lab on "$host" sysctl -qw net.ipv4.ip_forward=0 net.ipv4.conf.{cni0,overlay,eth0}.forwarding=1
  done
}
heal() { local host; for host in $NODES; do lab on "$host" sysctl -qw net.ipv4.ip_forward=1; done; }
symptom() { [[ $(lab on "$node" sysctl -n net.ipv4.ip_forward) == 0 ]] && pods_talk "$peer" "$node"; }
