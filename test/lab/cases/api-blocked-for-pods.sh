# A firewall on one node drops its pods' new connections to the API server. The node and other Services get through.
code=apiserver-unreachable subject=$node
api() { "$@" curl -sk -m 2 --noproxy '*' https://10.96.0.1/livez; }
stage() { drop "$node" forward 'ip saddr 10.244.0.0/16 tcp dport 6443 tcp flags syn'; }
symptom() { ! api from_pod "$node" && api lab on "$node" && answers "$node" NOERROR "$API_NAME"; }
