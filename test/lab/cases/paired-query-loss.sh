# Of two queries sent together from one socket, the second often loses the race for the conntrack entry.
code=paired-query-loss subject=$node
imitated="current kernels resolve the race, so a rule drops the second packet of three in ten flows"
stage() {
  drop "$node" forward "meta l4proto udp ct direction original ct original ip daddr $CLUSTER_DNS ct original packets 2 numgen random mod 10 < 3"
}
glibc_is_prompt() { from_pod "$1" sh -ec 'for _ in $(seq 20); do timeout 2 getent ahosts "$0"; done' "$API_NAME."; }
symptom() {
  ! glibc_is_prompt "$node" && glibc_is_prompt "$peer" && all_answered "$node" "$API_NAME" && all_answered "$node" "$API_NAME" AAAA
}
