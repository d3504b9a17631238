# Every agent's connection silently stops carrying packets. New connections work.
. "$HERE/own-pods.sh"
stage() { reconnect; }
heal() { remember_flows; }
symptom() { [[ $(in_aggregator nft list ruleset) == *drop* ]]; }
none_kept() { ! agent_ports | grep -xFf "$LAB/forgotten"; }
await_release() { within 50 none_kept || { echo "the aggregator keeps dead connections open" >&2; return 1; }; }
