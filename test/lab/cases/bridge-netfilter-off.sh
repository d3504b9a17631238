# Bridged packets skip iptables on one node, so a backend there answers its neighbours from its own address.
# The setting belongs to the node's network namespace. A web server shows the fault where no DNS replica does.
code=bridge-netfilter-off subject=$node
tables=iptables
[[ ! -f $LAB/ipv6 ]] || tables=ip6tables
bridge_netfilter() { lab on "$node" sysctl -qw "net.bridge.bridge-nf-call-$tables=$1"; }
stage() {
  in_shop <<<'{apiVersion: v1, kind: Service, metadata: {name: local}, spec: {selector: {app: local}, ports: [{port: 8080}]}}'
  within 10 kubectl -n shop get serviceaccount default
  kubectl -n shop apply -f - <<YAML
apiVersion: v1
kind: Pod
metadata: {name: local, labels: {app: local}}
spec:
  nodeName: $node
  terminationGracePeriodSeconds: 0
  containers: [{name: web, image: "localhost/pause:lab", command: [/busybox, httpd, -f, -p, "8080"]}]
YAML
  within 30 is_ready shop local
  bridge_netfilter 0
}
repair() { bridge_netfilter 1; }
heal() { repair; }
symptom() {
  local service
  service=$(kubectl -n shop get service local -o jsonpath='{.spec.clusterIP}')
  [[ $service != *:* ]] || service=[$service]
  service+=:8080
  from_pod "$peer" curl -s -m 2 --noproxy '*' "http://$service" && times_out from_pod "$node" "$service"
}
