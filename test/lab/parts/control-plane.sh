# etcd, the API server and its controllers.

# The argument is the order of address types by which the API server dials kubelets.
start_apiserver() {
  local pki=$LAB/pki
  stop cp apiserver
  daemon cp apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$(address_of 10)" \
    --service-cluster-ip-range "$(each_family 10.96.0.0/16 fd00:96::/112)" --authorization-mode Node,RBAC --allow-privileged \
    --client-ca-file "$pki/ca.crt" --tls-cert-file "$pki/apiserver.crt" --tls-private-key-file "$pki/apiserver.key" \
    --kubelet-client-certificate "$LAB/admin.crt" --kubelet-client-key "$LAB/admin.key" \
    --kubelet-preferred-address-types "${1:-InternalIP,Hostname}" \
    --service-account-issuer https://kubernetes.default.svc.cluster.local \
    --service-account-key-file "$pki/sa.pub" --service-account-signing-key-file "$pki/sa.key"
  await "the API server" kube get --raw /readyz
}

start_control_plane() {
  local pki=$LAB/pki
  add_host cp 10
  on cp kubeadm init phase certs all --cert-dir "$pki" --apiserver-advertise-address "$(address_of 10)" \
    --service-cidr "$(primary 10.96.0.0/16 fd00:96::/112)" --kubernetes-version 1.34.0 >"$LAB/cp/kubeadm.log" 2>&1
  kubeconfig admin /O=system:masters/CN=admin
  daemon cp etcd etcd --data-dir /run/etcd --unsafe-no-fsync
  start_apiserver
  daemon cp controller-manager kube-controller-manager --kubeconfig "$KUBECONFIG" --leader-elect=false \
    --root-ca-file "$pki/ca.crt" --service-account-private-key-file "$pki/sa.key" --secure-port 0
  daemon cp scheduler kube-scheduler --kubeconfig "$KUBECONFIG" --leader-elect=false --secure-port 0
}

kubeconfig() {
  local base=$LAB/$1
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj "$2" -days 30 \
    -CA "$LAB/pki/ca.crt" -CAkey "$LAB/pki/ca.key" -keyout "$base.key" -out "$base.crt" 2>/dev/null
  cat >"$base.conf" <<YAML
apiVersion: v1
kind: Config
current-context: lab
clusters: [{name: lab, cluster: {server: "https://$(primary "$NET.10" "[$NET6:10]"):6443", certificate-authority: $LAB/pki/ca.crt}}]
users: [{name: lab, user: {client-certificate: $base.crt, client-key: $base.key}}]
contexts: [{name: lab, context: {cluster: lab, user: lab}}]
YAML
}
