# One node has so many search domains that its pods' search line passes 254 characters, and musl drops it whole.
code=search-list-invalid subject=$node
search() {
  printf 'nameserver %s\nsearch %s\n' "$UPSTREAM" "$*" >"$LAB/$node/resolv.conf"
  # The kubelet writes a pod's resolv.conf once.
  replace_pod lab app=client "$node"
  replace_pod whydns "$POD_AGENTS" "$node"
}
stage() { search corp.test platform-engineering.{emea,apac,amer,labs}.datacentres.internal.corp.test; }
heal() { search corp.test; }
symptom() { resolv_conf "$node" | grep -qE '^search .{248}'; }
