# One kubelet has no clusterDNS, so its pods get the node's own resolv.conf. Outside names resolve, and Services do not.
# https://github.com/kelseyhightower/kubernetes-the-hard-way/issues/864
. "$HERE/layouts.sh"
code=kubelet-dns-mismatch subject=$node
stage() { set_nameserver '' "$node"; }
heal() { set_nameserver "$CLUSTER_DNS" "$node"; }
symptom() { ! finds_service "$node" && answers "$node" NOERROR www.example.com && finds_service "$peer"; }
