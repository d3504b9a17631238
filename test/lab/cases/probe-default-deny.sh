# A default-deny policy leaves the pod agents only their own node. Workloads talk as ever. Needs whydns installed.
code=probe-blocked imitated='the lab enforces no NetworkPolicy, so firewall rules drop what one would'
stage() {
  for host in $NODES; do
    address=$(pod_agent "$host" status.podIP)
    drop "$host" forward "ip saddr $address"
    drop "$host" forward "ip daddr $address"
  done
}
symptom() {
  ! lab pod whydns "$(pod_agent "$node" metadata.name)" dig +time=1 +tries=1 kubernetes.default.svc.cluster.local &&
    answers "$node" NOERROR kubernetes.default.svc.cluster.local && pods_talk "$peer" "$node"
}
