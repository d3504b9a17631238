# The cluster's signing key is replaced, and with it every pod's token. The API token is changed too.
imitated='kubelets are restarted to make them renew tokens, which takes them eight minutes at the least'
. "$HERE/own-pods.sh"
PKI=$LAB/pki

# Digests of the tokens of whydns's pods on that node.
tokens() {
  local uid
  for uid in $(kubectl -n whydns get pod --field-selector "spec.nodeName=$1" -o jsonpath='{.items[*].metadata.uid}'); do
    lab on "$1" sh -c 'sha256sum "/var/lib/kubelet/pods/$0"/volumes/*projected/*/token' "$uid"
  done
}
renewed() { ! tokens "$1" | grep -xFf "$LAB/$1/old-tokens"; }

stage() {
  local host
  kubectl -n whydns patch secret whydns-keys -p "stringData: {api-token: x$(openssl rand -hex 16)}"
  openssl genrsa -out "$PKI/sa.key" 2048
  openssl pkey -in "$PKI/sa.key" -pubout >>"$PKI/sa.pub"
  lab apiserver
  for host in $NODES; do
    tokens "$host" >"$LAB/$host/old-tokens"
    lab kubelet "$host"
    within 60 renewed "$host"
    # A restarted kubelet calls its pods unready for a moment, and DNS must keep one replica.
    within 30 is_ready kube-system -l k8s-app=kube-dns
  done
}
withdraw_old_key() { openssl pkey -in "$PKI/sa.key" -pubout >"$PKI/sa.pub"; lab apiserver; }
heal() { remember_flows; }
symptom() { (($(grep -c BEGIN "$PKI/sa.pub") > 1)); }
repair() { withdraw_old_key; }
