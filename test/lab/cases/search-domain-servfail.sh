# The upstream is a secondary for the nodes' search domain, and has never managed to transfer the zone.
code=search-domain-stalls subject=corp.test
stage() { search_zone "secondary {\n    transfer from $LB:5300\n  }"; }
symptom() { answers "$node" SERVFAIL "$(fresh).corp.test" && answers "$node" NXDOMAIN "$(fresh).example.com"; }
