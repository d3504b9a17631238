# A normal issuance, one function a step, where asking too early would plant a denial for ten minutes.
subject=fresh.example.com
stage() { long_denials; issuer acme "$PRIVATE_CA" "$HTTP_01"; ingress "$subject"; }
get_address() { ingress_address "$LB"; }
get_record() {
  local replica type
  record "fresh A $LB"
  for replica in $(dns_replicas); do
    for type in A AAAA; do
      # A moment's retry covers the upstream's restart, and no cached denial.
      within 3 answers node1 NOERROR "@$replica" "$subject" "$type" ||
        { echo "replica $replica still denies $subject $type" >&2; return 1; }
    done
  done
  from_pod node1 getent ahostsv4 "$subject" | grep -F "$LB"
}
present_challenge() { challenge "$subject"; solver_service "$subject"; }
start_solver() { solver_pod "$subject"; serve_solver; challenge_passes "$subject"; }
finish() { kubectl -n shop delete challenge web-tls-1; sites <<<'server { listen 80; return 404; }'; }
heal() { usual_corefile; }
symptom() { kubectl -n shop get ingress web && ask node1 "@$UPSTREAM" "$subject" | grep -qE '^example\.com\.\s+600\s.*SOA'; }
