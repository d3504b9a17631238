# The upstream is silent, and the scenario then kills or moves the aggregator, or stops the API server.
. "$HERE/control-plane.sh"
stage() { break_dns; }
heal() { start_api; allow; unconfigure; }
deny_nodes() { deny nodes; }
symptom() { ! lab on "$node" dig +time=1 +tries=1 www.example.com; }
