# A merge confuses the Service's two ports 53, and the UDP one targets the name of the pods' TCP port. It then has no
# endpoints, while TCP still works. https://github.com/kubernetes-sigs/kubespray/issues/10860
code=dns-no-endpoints
target_udp() { kubectl -n kube-system patch service kube-dns --type json -p "[{op: replace, path: /spec/ports/0/targetPort, value: $1}]"; }
stage() { target_udp dns-tcp; }
heal() { target_udp 53; }
symptom() { ! ask "$node" "$API_NAME" && answers "$node" NOERROR +tcp "$API_NAME"; }
