# Cluster DNS forwards to the company's resolver and to a public one, which does not know the private zone.
code=dns-upstream-inconsistent
public=192.168.77.3
stage() {
  world_address "$public"
  sed -i "s/^  file .*/&\n  bind $UPSTREAM/" "$WORLD/Corefile"
  printf "%s {\n  file %s.zone\n  bind $public\n}\n" . root com com dev dev example.com example.com >>"$WORLD/Corefile"
  lab reload
  corefile "s|forward . /etc/resolv.conf|forward . $UPSTREAM $public|"
}
heal() { usual_corefile; }
# Each type is cached apart, so these are as many draws of an upstream.
symptom() {
  local replies
  replies=$(ask "$node" $(printf 'node1.corp.test %s ' A AAAA MX TXT SRV CAA NAPTR HINFO))
  [[ $replies == *'status: NXDOMAIN'* && $replies == *'status: NOERROR'* ]]
}
