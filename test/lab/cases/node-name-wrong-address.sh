# The API server dials kubelets by name, and one record still holds an address that the node gave up.
code=node-name-wrong-address subject=$node
stale=192.168.77.99
stage() { search_records "s/^$node A .*/$node A $stale/"; lab apiserver Hostname,InternalIP; }
heal() { lab apiserver; }
symptom() { [[ $(read_log "$node") == *"dial tcp $stale:"* ]] && read_log "$peer"; }
