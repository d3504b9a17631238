# The Secret and the directory are deleted under a running aggregator.
. "$HERE/own-pods.sh"
stage() { kubectl -n whydns delete secret/whydns-keys configmap/whydns-directory; }
heal() { remember_flows; }
symptom() { ! kubectl -n whydns get secret whydns-keys; }
