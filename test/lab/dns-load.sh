# send_load NAME PER-SECOND: the node at fault sends queries to its DNS replica, until `stop_running "$node"`.
load_script() { echo "$(type -P node) $HERE/query-load.mjs $(dns_pod "$node" status.podIP) $1 $2"; }
send_load() { keep_running "$node" "$(load_script "$@")"; }
replica_metrics() { lab on "$node" curl -sS -m 3 --noproxy '*' "http://$(dns_pod "$node" status.podIP):9153/metrics"; }
rejected() { replica_metrics | awk '/^coredns_forward_max_concurrent_rejects_total/ { print int($2) }'; }
is_rejecting() { local before; before=$(rejected); sleep 1; (($(rejected) > before)); }

. "$HERE/corefile-edits.sh"
limit_concurrency() { reload_corefile "s|forward . /etc/resolv.conf|& {\n            max_concurrent $1\n        }|"; }
