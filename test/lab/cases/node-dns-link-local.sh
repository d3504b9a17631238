# As with GKE's Cloud DNS: each node answers at a link-local address, and kube-dns is scaled to zero.
. "$HERE/node-dns.sh"
stage() { at_link_local; }
outage() { silence_resolvers "$CACHE" $NODES; }
heal() { leave_link_local; }
symptom() { no_replicas && finds_service "$node"; }
