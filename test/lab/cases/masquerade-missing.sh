# One node loses its masquerade rule, so nothing outside can reply to its pods.
. "$HERE/egress.sh"
code=pod-egress-blocked subject=$node
stage() { unmasquerade "$node"; }
heal() { masquerade "$node"; }
symptom() { ! pod_gets_out "$node" && host_gets_out "$node" && pod_gets_out "$peer"; }
