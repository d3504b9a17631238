# One node's firewall drops a range of ports from other nodes. The pod's port is in it, and the Service's is not.
code=pod-ports-filtered subject=$node
. "$HERE/ports.sh"
stage() {
  serve_in_shop db "$node" 5432 80
  drop "$node" forward "iifname overlay $NEW_FLOW tcp dport 5000-5999"
}
symptom() { opens "$node" 80 && ! opens "$peer" 80; }
