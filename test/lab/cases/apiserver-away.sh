# The only API server is down. Meanwhile the DNS replica on one node, which must host one, goes deaf.
. "$HERE/control-plane.sh"
code=dns-replica-down subject=$node
replica=$LAB/$node/replica-address
stage() { dns_pod "$node" status.podIP >"$replica"; stop_api; }
break_dns() { local hook; for hook in forward output; do drop "$node" "$hook" "ip daddr $(<"$replica") $(to_port 53)"; done; }
restore() { start_api; }
heal() { restore; }
symptom() { ! api_answers; }
