# A receiver of notifications runs on `world`, under a name that only the upstream knows. This is no fault.
RECEIVER='require("http").createServer((request, response) => request.on("data", (data) => process.stdout.write(data)).on("end", () => response.end(console.log()))).listen(8099)'
stage() {
  : >"$LAB/notifications.log"
  keep_running world "$(type -P node) -e '$RECEIVER' >>$LAB/notifications.log"
  search_records "\$a hooks IN A $UPSTREAM"
  kubectl -n whydns create secret generic whydns-webhook --from-literal=url=http://hooks.corp.test:8099/hidden-token
}
silence_upstream() { drop world input "$(to_port 53)"; }
no_replicas() { kubectl -n kube-system scale deployment/coredns --replicas=0; }
restore_replicas() {
  kubectl -n kube-system scale deployment/coredns --replicas=2
  kubectl -n kube-system rollout status deployment/coredns --timeout=60s
}
heal() { stop_running world; restore_replicas; kubectl -n whydns delete secret whydns-webhook --ignore-not-found; }
symptom() { lab on "$node" curl -sS -m 2 --noproxy '*' http://hooks.corp.test:8099/; }
