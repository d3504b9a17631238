# The upstream forwards the nodes' search domain to a server that is gone, as behind a VPN that is down.
code=search-domain-stalls subject=corp.test
stage() { drop world input "$(to_port 5300)"; search_zone "forward . $LB:5300"; }
symptom() { ! ask "$node" "$(fresh).corp.test" && answers "$node" NXDOMAIN "$(fresh).example.com"; }
