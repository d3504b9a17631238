# A policy keeps everyone from the pod agents' echo port. Workloads talk as ever. Needs whydns installed.
code=probe-blocked imitated='firewall rules drop what a NetworkPolicy would'
stage() { deafen whydns 9853 -l "$POD_AGENTS"; }
heal() { undeafen whydns -l "$POD_AGENTS"; }
symptom() { times_out from_pod "$peer" "$(pod_agent "$node" status.podIP):9853" && pods_talk "$peer" "$node"; }
