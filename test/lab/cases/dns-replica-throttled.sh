# One replica runs in short bursts, as under a low CPU limit. The node must host a replica.
code=dns-slow subject=$node
imitated='the lab makes no cgroup, so signals stop and resume the process'
replica_pid() { lab netns kube-system "$(dns_pod "$node" metadata.name)" | awk -F/ '{print $(NF - 2)}'; }
stage() {
  local pid
  pid=$(replica_pid)
  keep_running "$node" "while kill -STOP $pid; do sleep 0.55; kill -CONT $pid; sleep 0.02; done"
}
heal() { stop_running "$node"; lab on "$node" sh -c 'kill -CONT "$0"' "$(replica_pid)"; }
symptom() { takes_over 200 "$peer" "@$(dns_pod "$node" status.podIP)" "$API_NAME" && pods_talk "$peer" "$node"; }
