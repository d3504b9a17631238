# A firewall keeps the control plane from one node's kubelet. The node stays Ready, and other nodes reach that port.
code=kubelet-unreachable subject=$node
stage() { drop "$node" input 'ip saddr 192.168.77.10 tcp dport 10250'; }
symptom() { ! kubectl get --request-timeout=3s --raw "/api/v1/nodes/$node/proxy/healthz" && hosts_talk "$peer" "$node"; }
