# A wrong option keeps the Corefile from loading. The replicas go on with the old one.
. "$HERE/corefile-edits.sh"
code=dns-config-broken
rejected() { [[ $(kubectl -n kube-system logs -l k8s-app=kube-dns --tail=1) == *'reload failed'* ]]; }
stage() { reload_corefile 's/ttl 30/ttl thirty/'; within 30 rejected; }
heal() { reload_corefile ''; }
symptom() { rejected && answers "$node" NOERROR "$API_NAME"; }
