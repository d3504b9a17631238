# Bulk traffic fills the queue of the upstream resolver's link, so its replies wait 400 ms.
code=dns-slow
stage() { congest world lan 192.168.77.10 7; }
heal() { decongest world lan; }
symptom() { takes_over 300 "$node" "$(fresh).example.com" && ! takes_over 100 "$node" "$API_NAME"; }
