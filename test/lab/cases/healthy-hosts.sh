# Hosts that look odd and work.
CDN=192.168.77.3 HTTPS_ONLY=192.168.77.4

# Only cluster DNS knows this zone: the authority of example.com denies its names.
private_zone() {
  { cat "$WORLD/root.zone"; echo "wiki A $LB"; } >"$WORLD/intranet.zone"
  printf 'intranet.example.com:5353 {\n  file intranet.zone\n}\n' >>"$WORLD/Corefile"
  corefile "s/^    \.:53 {/    intranet.example.com:53 {\n        forward . $UPSTREAM:5353\n    }\n&/"
}

stage() {
  local name
  world_address "$CDN"; world_address "$HTTPS_ONLY"
  private_zone
  echo "vault A $LB" >>"$WORLD/corp.test.zone"
  record "cdn A $CDN" "tls-only A $HTTPS_ONLY" {'*.apps',plain,basic,sso,away,secure}" A $LB"
  sites <<CONF
server { listen $LB:80 default_server; $SOLVER }
server { listen $CDN:80; location / { proxy_set_header Host \$host; proxy_pass http://$LB; } }
server { listen $HTTPS_ONLY:443 ssl; return 200; }
server { listen $LB:80; server_name basic.example.com; $PASSWORD }
server { listen $LB:80; server_name sso.example.com; $LOGIN }
server { listen $LB:80; server_name away.example.com; return 301 https://www.example.com/; }
server { listen $LB:80; server_name secure.example.com; $TO_HTTPS }
server { listen $LB:443 ssl; $SOLVER }
CONF
  issuer acme "$PRIVATE_CA" "$HTTP_01"
  issuer dns "$PUBLIC_CA" "$DNS_01"
  ingress wiki.intranet.example.com "$LB" wiki
  ingress '*.apps.example.com' "$LB" apps dns
  ingress tls-only.example.com "$HTTPS_ONLY" tls-only dns
  ingress vault.corp.test "$LB" vault
  for name in cdn plain basic sso away secure; do ingress "$name.example.com" "$LB" "$name"; done
  for name in cdn.example.com secure.example.com vault.corp.test; do challenge "$name" "$PRIVATE_CA" "${name%%.*}"; done
}
heal() { usual_corefile; }
symptom() {
  local host
  for host in {cdn,secure,wiki.intranet,any.apps}.example.com vault.corp.test; do challenge_passes "$host" || return; done
  answers node1 NXDOMAIN "@$UPSTREAM" wiki.intranet.example.com && ends_with 401 basic.example.com &&
    ends_with 200 sso.example.com && ends_with 404 away.example.com && ends_with 000 tls-only.example.com &&
    from_pod node1 curl -skf -m 3 --noproxy '*' https://tls-only.example.com
}
