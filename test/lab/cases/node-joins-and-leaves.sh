# Healthy: a fourth node joins. Healing drains it, switches it off and deletes it.
stage() { lab join; }
heal() {
  [[ -d $LAB/node4 ]] || return 0
  kubectl drain node4 --ignore-daemonsets --delete-emptydir-data --timeout=60s
  lab leave
}
symptom() { pods_talk "$node" node4; }
