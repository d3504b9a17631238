# A firewall drops connections to one of the config's targets. The other one works, and must stay quiet.
. "$HERE/config.sh"
code=target-unreachable subject=www.example.com
stage() {
  drop world input 'tcp dport 80'
  configure <<<"targets: [{http: 'http://$subject/', status: 404}, {tcp: '$UPSTREAM:53'}]"
}
repair() { undrop; }
symptom() { times_out from_pod "$node" "$LB:80"; }
