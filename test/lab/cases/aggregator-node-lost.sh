# The upstream is silent, and the aggregator's node then loses its cable. That is harder than losing power:
# the old aggregator runs on, and is still there when the node returns.
. "$HERE/control-plane.sh"
stage() { break_dns; }
unplug() { lab on world ip link set "$node" down; }
plug_in() { lab on world ip link set "$node" up; }
heal() { plug_in; unconfigure; }
symptom() { ! lab on "$peer" dig +time=1 +tries=1 www.example.com; }
