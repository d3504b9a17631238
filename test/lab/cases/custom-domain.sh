# Healthy: the cluster domain is not cluster.local. Both are served while the kubelets change over.
. "$HERE/layouts.sh"
serve() { write_corefile "s/kubernetes cluster.local/kubernetes $*/"; restart_dns; }
move_to() { serve cluster.local k8s.internal; set_domain "$1" $NODES; serve "$1"; }
stage() { move_to k8s.internal; }
heal() { move_to cluster.local; }
symptom() { finds_service "$node" && answers "$node" NXDOMAIN kubernetes.default.svc.cluster.local; }
