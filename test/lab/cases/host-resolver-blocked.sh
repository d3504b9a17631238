# One host's own firewall drops its queries to its nameserver. What it forwards for pods still passes.
code=host-resolver-broken subject=$node
stage() { drop "$node" output "ip daddr $UPSTREAM $(to_port 53)"; }
host_resolves() { lab on "$1" dig +time=1 +tries=1 www.example.com; }
symptom() { ! host_resolves "$node" && host_resolves "$peer" && answers "$node" NXDOMAIN "$(fresh).example.com"; }
