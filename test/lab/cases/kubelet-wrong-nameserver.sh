# One kubelet hands its pods a nameserver that is no Service's address, as after a copy from another cluster.
. "$HERE/layouts.sh"
code=kubelet-dns-mismatch subject=$node
stage() { set_nameserver 10.100.0.10 "$node"; }
heal() { set_nameserver "$CLUSTER_DNS" "$node"; }
symptom() { ! finds_service "$node" && finds_service "$peer"; }
