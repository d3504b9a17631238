# The agents are built from the commit OTHER_REVISION.
. "$HERE/own-pods.sh"
run_image() { kubectl -n whydns set image "${DAEMONSETS[@]}" "agent=$1"; replace_agents; }
stage() { local tag; tag=$(build_other agent); run_image "$tag"; }
heal() { run_image "$(usual_image agent)"; }
symptom() { [[ $(pod_agent "$node" 'spec.containers[0].image') != "$(usual_image agent)" ]]; }
