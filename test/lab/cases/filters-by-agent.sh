# Bot filters in front of hosts that use HTTP-01. One refuses only whydns, which is no fault.
code=acme-path-blocked

# filter NAME PATTERN STATUS
filter() { echo "server { listen 80; server_name $1.example.com; if (\$http_user_agent ~ '$2') { return $3; } $SOLVER }"; }
stage() {
  local name
  world_address "$PUBLIC_LB"
  record {ours,self-check,dropped,renewal,by-address}" A $PUBLIC_LB"
  { filter ours '^whydns' 403; filter self-check '^cert-manager' 403; filter dropped Encrypt 444; filter renewal Encrypt 403
    echo "server { listen 80 default_server; $SOLVER }"; } | sites
  issuer acme "$PUBLIC_CA" "$HTTP_01"
  for name in ours self-check dropped renewal by-address; do ingress "$name.example.com" "$PUBLIC_LB" "$name"; done
  for name in ours self-check dropped by-address; do challenge "$name.example.com" "$PUBLIC_CA" "$name"; done
  report "\"Waiting for HTTP-01 challenge propagation: wrong status code '403', expected '200'\""
}
# What cert-manager would write if the filter refused its pod's address.
report() { kubectl -n shop patch challenge by-address-tls-1 --type=merge -p "{\"status\":{\"reason\":$1}}"; }
symptom() { [[ $(fetch self-check.example.com -A cert-manager -o /dev/null -w '%{http_code}') == 403 ]]; }
repair() { { filter ours '^whydns' 403; echo "server { listen 80 default_server; $SOLVER }"; } | sites; report null; }
