# One node loses 30% of the tunnel's packets, as under a provider's limit on UDP. Hosts lose nothing.
. "$HERE/cases/packet-loss.sh"
stage() { lose 30 'iifname eth0 udp dport 8472'; }
symptom() { pods_lose 20 40 && (($(lost "$(node_ip "$node")" lab on "$peer") == 0)); }
