# No pod reaches the API server, the aggregator included, and open connections are cut too. The nodes get through.
code=apiserver-unreachable
api() { "$@" curl -sk -m 2 --noproxy '*' https://10.96.0.1/livez; }
stage() { local host; for host in $NODES; do drop "$host" forward 'ip saddr 10.244.0.0/16 tcp dport 6443'; done; }
symptom() { ! api from_pod "$node" && ! api from_pod "$peer" && api lab on "$node"; }
