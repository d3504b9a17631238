# One node's address allocator still holds the leases of pods that are long gone, and has none left to give.
# Running pods work and the node stays Ready, while every new pod there waits for its network.
# Reported in https://github.com/rancher/rancher/issues/14504
code=pod-network-setup-failing subject=$node
leases=$LAB/$node/fs/cni/networks/lab
stage() {
  local last
  for last in $(seq 2 254); do
    [[ -e $leases/10.244.${node#node}.$last ]] || printf 'leaked%s\r\neth0' "$last" >"$leases/10.244.${node#node}.$last"
  done
  kubectl create namespace shop
  within 30 kubectl -n shop run cart --image=localhost/pause:lab \
    --overrides="{\"spec\":{\"nodeName\":\"$node\",\"terminationGracePeriodSeconds\":0}}"
}
repair() { grep -rl '^leaked' "$leases" | xargs -r rm || true; }
heal() { repair; }
symptom() {
  [[ -z $(kubectl -n shop get pod cart -o jsonpath='{.status.podIP}') ]] &&
    [[ $(kubectl -n shop get events) == *'no IP addresses available'* ]] && pods_talk "$node" "$peer"
}
