# One replica answers 950 queries a second, which is no fault. The node must host a replica.
. "$HERE/dns-load.sh"
stage() { send_load "$API_NAME" 950; }
heal() { stop_running "$node"; }
queries() { replica_metrics | awk '/^coredns_dns_requests_total/ { sum += $2 } END { print int(sum) }'; }
symptom() { local before; before=$(queries); sleep 1; (($(queries) > before + 500)); }
