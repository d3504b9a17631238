# The upstream's access list keeps the cluster from asking about the nodes' search domain.
code=search-domain-stalls subject=corp.test
stage() { search_zone 'acl {\n    block\n  }\n  &'; }
symptom() { answers "$node" REFUSED "$(fresh).corp.test" && answers "$node" NXDOMAIN "$(fresh).example.com"; }
