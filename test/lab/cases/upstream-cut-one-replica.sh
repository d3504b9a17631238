# One replica cannot reach the upstream, so outside names fail some of the time. The node must host a replica.
code=dns-upstream-timeout
stage() {
  replica=$(dns_pod "$node" status.podIP)
  drop "$node" forward "ip saddr $replica ip daddr $UPSTREAM $(to_port 53)"
}
symptom() {
  answers "$node" NOERROR "@$replica" kubernetes.default.svc.cluster.local &&
    ! answers "$node" NXDOMAIN "@$replica" "$(fresh).example.com" && answers "$node" NXDOMAIN "$(fresh).example.com"
}
