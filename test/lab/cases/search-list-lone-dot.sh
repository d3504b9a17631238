# Pods on one node have a lone dot in their search list, on which older musl fails every search.
code=search-list-invalid subject=$node
imitated='this kubelet strips the dot, so it is written into the files of running pods'
edit_pod_files() {
  local file edited
  for file in $(grep -l svc.cluster.local "$LAB/$node"/containerd/*.cri/sandboxes/*/resolv.conf); do
    # In place, since containers have this very file mounted.
    edited=$(sed "$1" "$file")
    echo "$edited" 1<>"$file"
    truncate -s $((${#edited} + 1)) "$file"
  done
}
stage() { edit_pod_files '/^search /s/$/ ./'; }
heal() { edit_pod_files '/^search /s/\( \.\)*$//'; }
symptom() { resolv_conf "$node" | grep -q '^search .* \.$'; }
