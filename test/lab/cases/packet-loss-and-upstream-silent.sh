# Two unrelated faults: one node loses a tenth of its packets, and the upstream resolver is unreachable.
. "$HERE/cases/packet-loss.sh"
code='packet-loss and dns-upstream-timeout'
stage() { lose 10 'iifname eth0'; drop world input "$(to_port 53)"; }
symptom() { pods_lose 4 18 && ! ask "$peer" "@$UPSTREAM" example.com SOA; }
