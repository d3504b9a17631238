# Healthy: nodes' names have no record, and their resolver gives SERVFAIL for a name without a dot.
code=node-name-unresolvable
imitated="the upstream answers as systemd-resolved's stub does"
stage() {
  local host
  for host in $NODES; do printf '%s {\n  template ANY ANY {\n    rcode SERVFAIL\n  }\n}\n' "$host" >>"$WORLD/Corefile"; done
  search_records '/^node[0-9]* /d'
}
symptom() { answers "$node" SERVFAIL "@$UPSTREAM" "$peer." && read_log "$node"; }
