# A firewall closes the host agents' ports between nodes. No workload notices.
stage() { close_host_ports; }
symptom() { times_out lab on "$peer" "$(node_ip "$node"):9853" && pods_talk "$peer" "$node"; }
