# The upstream is unreachable, so a modest load fills max_concurrent. The node must host a replica.
. "$HERE/dns-load.sh"
code=dns-upstream-timeout
stage() { limit_concurrency 30; send_load .example.com 50; drop world input "$(to_port 53)"; within 30 is_rejecting; }
heal() { stop_running "$node"; reload_corefile ''; }
symptom() { is_rejecting; }
