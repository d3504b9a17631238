# One node cannot pull the agent's image, so its new pod agent never starts. Needs whydns installed.
code=agent-missing subject=$node
image=$(kubectl -n whydns get daemonset whydns-agent-pod -o jsonpath='{.spec.template.spec.containers[0].image}')
aside=localhost/set-aside:lab
rename_image() { lab on "$node" sh -c 'ctr -n k8s.io images tag --force "$0" "$1" && ctr -n k8s.io images rm "$0"' "$@"; }
stage() {
  rename_image "$image" "$aside"
  kubectl -n whydns delete pod "$(pod_agent "$node" metadata.name)"
  within 60 symptom
}
heal() { rename_image "$aside" "$image"; replace_pod whydns "$POD_AGENTS" "$node"; }
symptom() { [[ $(pod_agent "$node" 'status.containerStatuses[0].state.waiting.reason') == *ImagePull* ]]; }
