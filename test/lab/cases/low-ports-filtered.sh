# Between nodes only DNS and the ports above 1024 are open, so a Service on port 80 works only on its own node.
code=pod-ports-filtered
. "$HERE/ports.sh"
stage() {
  serve_in_shop web "$node" 80 80
  for host in $NODES; do drop "$host" forward "iifname overlay $NEW_FLOW tcp dport { 1-52, 54-1024 }"; done
}
symptom() { opens "$node" 80 && ! opens "$peer" 80; }
