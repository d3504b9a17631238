# A DNS replica drops its queries for 5 s in every 20, which is too short for any one episode to open a finding.
code=dns-replica-down subject=$node
stage() {
  local rule
  rule=$(drop_rule forward "ip daddr $(dns_pod "$node" status.podIP) $(to_port 53)")
  keep_running "$node" "while :; do nft '$rule'; sleep 5; nft delete table inet fault; sleep 15; done"
}
heal() { stop_running "$node"; }
symptom() { within 18 is_deaf && within 10 replica_answers; }
replica_answers() { answers "$peer" NOERROR "@$(dns_pod "$node" status.podIP)" "$API_NAME"; }
is_deaf() { ! replica_answers; }
