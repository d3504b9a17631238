# A firewall in front of the upstream resolver drops AAAA queries.
code=aaaa-mishandled
stage() {
  local offset
  # The name's last byte, the type and the class, wherever the name ends.
  for offset in $(seq 20 140); do drop_rule input "udp dport 53 @th,$((offset * 8)),40 0x00001c0001"; done | lab on world nft -f -
}
symptom() { answers "$node" NXDOMAIN "$(fresh).example.com" A && ! ask "$node" "$(fresh).example.com" AAAA; }
