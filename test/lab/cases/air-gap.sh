# The Corefile forwards nothing, and the nodes reach no resolver. Setting airGap for a while makes whydns forget that
# this lab has forwarded before.
. "$HERE/config.sh"
code=dns-forwards-nothing
stage() {
  configure <<<'airGap: true'
  # With airGap set, a search domain that fails is reported.
  corefile 's/^\( *\)forward \..*/\1template ANY ANY corp.test {\n\1    rcode NXDOMAIN\n\1}/'
  drop world input "$(to_port 53)"
  unconfigure
}
heal() { undrop; usual_corefile; unconfigure; }
symptom() { answers "$node" SERVFAIL "$(fresh).example.com" && answers "$node" NOERROR "$API_NAME"; }
