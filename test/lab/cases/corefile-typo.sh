# A typo in the Corefile's zone. After the reload, no Service name resolves.
. "$HERE/corefile-edits.sh"
code=dns-config-broken
stage() { reload_corefile 's/kubernetes cluster.local/kubernetes cluster.locl/'; }
heal() { reload_corefile ''; }
symptom() { answers "$node" NXDOMAIN "$API_NAME" && answers "$node" NOERROR www.example.com; }
