# The Secret gets an operator's CA that ends tomorrow. Repairing puts the lasting one back.
. "$HERE/own-pods.sh"
KEPT=$LAB/kept-ca
ENDING=$LAB/ending-ca

# use_ca FILE, without .crt and .key
use_ca() {
  kubectl -n whydns patch secret whydns-keys -p "data: {ca.crt: $(base64 -w0 "$1.crt"), ca.key: $(base64 -w0 "$1.key")}"
  within 45 issued_by "$1" || { echo "the aggregator did not take up the CA" >&2; return 1; }
}
issued_by() { served_certificate | openssl verify -CAfile "$1.crt"; }

stage() {
  local part
  for part in crt key; do
    kubectl -n whydns get secret whydns-keys -o "jsonpath={.data.ca\.$part}" | base64 -d >"$KEPT.$part"
  done
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=ending -days 1 \
    -keyout "$ENDING.key" -out "$ENDING.crt" 2>/dev/null
  use_ca "$ENDING"
}
repair() { use_ca "$KEPT"; }
heal() { repair; remember_flows; }
symptom() { issued_by "$ENDING"; }
