# The record still points to the load balancer of before a move, which no longer knows the host.
code=host-record-wrong-target subject=moved.example.com
OLD_LB=192.168.77.3
stage() {
  world_address "$OLD_LB"; record "moved A $OLD_LB"
  sites <<<"server { listen $LB:80; $SOLVER } server { listen $OLD_LB:80; return 404; }"
  issuing "$subject"
}
has_new_address() { [[ $(ask node1 +short "@$1" "$subject") == "$LB" ]]; }
# Until the old record leaves the caches, inside and public answers do differ, which is split-horizon.
repair() {
  local replica
  edit_records "s/^moved A .*/moved A $LB/"
  for replica in $(dns_replicas); do within 10 has_new_address "$replica"; done
}
symptom() { ends_with 404 "$subject" && challenge_passes "$subject" --resolve "$subject:80:$LB"; }
