# A firewall drops the tunnel's packets at one node for 8 s in every 16.
code=overlay-broken subject=$node
stage() {
  keep_running "$node" "while :; do nft '$(drop_rule input 'udp dport 8472')'; sleep 8; nft delete table inet fault; sleep 8; done"
}
heal() { stop_running "$node"; }
symptom() { within 10 fails_to_talk && within 12 pods_talk "$peer" "$node"; }
fails_to_talk() { ! pods_talk "$peer" "$node"; }
