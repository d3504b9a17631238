# One node loses a tenth of the packets that reach it, at random.
code=packet-loss subject=$node

# lose PERCENT MATCH
lose() { drop "$node" prerouting "$2 numgen random mod 100 < $1"; }
# lost ADDRESS RUNNER...: the percentage of 300 pings that get no reply.
lost() { "${@:2}" busybox ping -q -c300 -i0.005 -W1 "$1" | sed -n 's/.* \([0-9]*\)% packet loss.*/\1/p'; }
# pods_lose LEAST MOST
pods_lose() {
  local percent
  percent=$(lost "$(pod_ip "$node")" from_pod "$peer")
  ((percent >= $1 && percent <= $2 && $(lost "$(pod_ip "$bystander")" from_pod "$peer") == 0))
}

stage() { lose 10 'iifname eth0'; }
symptom() { pods_lose 4 18; }
