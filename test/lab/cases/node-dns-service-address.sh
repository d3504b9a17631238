# As on EKS Auto Mode: each node answers at the DNS Service's usual address, and there is no Service and no replica.
. "$HERE/node-dns.sh"
stage() { at_service_address; }
outage() { silence_resolvers "$CLUSTER_DNS" $NODES; }
heal() { leave_service_address; }
symptom() { no_replicas && finds_service "$node"; }
