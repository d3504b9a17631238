# One kubelet has its pods search a cluster domain that cluster DNS does not serve.
. "$HERE/layouts.sh"
code=kubelet-dns-mismatch subject=$node
stage() { set_domain k8s.internal "$node"; }
heal() { set_domain cluster.local "$node"; }
symptom() { ! finds_service "$node" && finds_service "$peer"; }
