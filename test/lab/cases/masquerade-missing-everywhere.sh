# Every node loses its masquerade rule. The DNS replicas keep the flows that they already have, and can start no new one.
. "$HERE/egress.sh"
code=pod-egress-blocked
stage() { unmasquerade $NODES; }
heal() { masquerade $NODES; }
symptom() { ! pod_gets_out "$node" && ! pod_gets_out "$peer" && host_gets_out "$node"; }
