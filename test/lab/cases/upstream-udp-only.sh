# A firewall in front of the upstream resolver lets DNS through over UDP only.
code=dns-upstream-tcp-blocked
stage() { drop world input 'tcp dport 53'; }
symptom() {
  answers "$node" NXDOMAIN "$(fresh).example.com" && ! answers "$node" NXDOMAIN +tcp "$(fresh).example.com" &&
    answers "$node" NOERROR +tcp "$API_NAME"
}
