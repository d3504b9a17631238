# One node's name has no record, and the API server dials kubelets by address: nothing fails.
code=node-name-unresolvable subject=$node
stage() { search_records "/^$node /d"; }
symptom() { ! lab on cp getent hosts "$node" && read_log "$node"; }
