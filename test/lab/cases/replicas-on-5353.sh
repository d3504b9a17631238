# Healthy: replicas listen on 5353 behind the Service's port 53, as on OpenShift.
. "$HERE/layouts.sh"
# set_ports OBJECT PATH FIELD UDP TCP. By index, since a merge confuses two ports with one number.
set_ports() {
  kubectl -n kube-system patch "$1" --type json \
    -p "[{op: replace, path: $2/0/$3, value: $4}, {op: replace, path: $2/1/$3, value: $5}]"
}
# Named target ports and a Corefile with both let old and new replicas serve side by side.
move_to() {
  set_ports service/kube-dns /spec/ports targetPort dns dns-tcp
  write_corefile 's/\.:53 {/.:53 .:5353 {/'
  set_ports deployment/coredns /spec/template/spec/containers/0/ports containerPort "$1" "$1"
  dns_rolled_out
  write_corefile "s/\.:53 {/.:$1 {/"
  restart_dns
}
stage() { move_to 5353; }
heal() { move_to 53; set_ports service/kube-dns /spec/ports targetPort 53 53; }
symptom() {
  local replica
  replica=$(kubectl -n kube-system get pod -l k8s-app=kube-dns -o 'jsonpath={.items[0].status.podIP}')
  finds_service "$node" && ! ask "$node" "@$replica" example.com
}
