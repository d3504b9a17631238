# Cluster DNS's Service is deleted, as by a pruning deploy. Its pods run on.
code=dns-service-missing subject=$CLUSTER_DNS
stage() { kubectl -n kube-system delete service kube-dns; }
heal() { kubectl apply -f - <"$HERE/coredns.yaml"; }
symptom() { ! ask "$node" "$API_NAME" && ask "$node" "@$(dns_pod "$(other_replica_node)" status.podIP)" "$API_NAME"; }
