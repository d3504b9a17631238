# Cluster DNS's Service selects a label that its healthy pods do not have.
code=dns-no-endpoints
select_app() { kubectl -n kube-system patch service kube-dns -p "{\"spec\":{\"selector\":{\"k8s-app\":\"$1\"}}}"; }
stage() { select_app coredns; }
heal() { select_app kube-dns; }
symptom() { ! ask "$node" "$API_NAME" && ask "$node" "@$(dns_replicas | sed -n 1p)" "$API_NAME"; }
