# Healthy: pods ask a cache on their own node.
. "$HERE/layouts.sh"
stage() { add_caches; }
heal() { remove_caches; }
symptom() { resolv_conf "$node" | grep -qxF "nameserver $CACHE" && finds_service "$node"; }
