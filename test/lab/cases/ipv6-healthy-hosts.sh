# In an IPv6-only lab, hosts with IPv6, with both families, and with only IPv4, which pods cannot reach.
LB6=fd00:77::2
stage() {
  record {six,both}" AAAA $LB6" {four,both}" A $LB"
  sites <<<"server { listen [::]:80; $SOLVER }"
  ingress four.example.com "$LB" four
  ingress both.example.com "$LB" both
  issuing six.example.com "$LB6"
}
symptom() { challenge_passes six.example.com && challenge_passes both.example.com && ends_with 000 four.example.com; }
