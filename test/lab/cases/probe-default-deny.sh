# A default-deny policy leaves the pod agents only their own node. Workloads talk as ever. Needs whydns installed.
code=probe-blocked
. "$HERE/policies.sh"
stage() { default_deny whydns; remove_own_policy whydns-agent-pod; enforce; }
symptom() {
  ! lab pod whydns "$(pod_agent "$node" metadata.name)" dig +time=1 +tries=1 kubernetes.default.svc.cluster.local &&
    answers "$node" NOERROR kubernetes.default.svc.cluster.local && pods_talk "$peer" "$node"
}
