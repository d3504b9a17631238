# What lies outside the cluster.

# The outside: an authoritative DNS server that is also the nodes' resolver, and a load balancer.
start_world() {
  add_host world 1
  on world sh -ec "ip addr add $(primary "$NET.2/24" "$NET6:2/64") dev lan; sysctl -qw net.bridge.bridge-nf-call-iptables=0"
  openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=placeholder -days 30 \
    -keyout "$LAB/world/tls.key" -out "$LAB/world/tls.crt" 2>/dev/null
  reset_world
}

node_records() {
  ! has_ipv4 || echo "node$1 A $(node_ip "$1")"
  ! has_ipv6 || echo "node$1 AAAA $(node_ip6 "$1")"
}

reset_world() (
  cd "$LAB/world"
  stop world traefik
  zone() { printf '$TTL 5\n@ SOA ns.example.com. admin.example.com. 1 60 60 60 600\n@ NS ns.example.com.\n'; }
  for name in root com dev; do zone >"$name.zone"; done
  { zone; echo "ns $(primary A AAAA) $(address_of 1)"; echo "www $(primary A AAAA) $(address_of 2)"; } >example.com.zone
  { zone; for n in $(seq "$(node_count)"); do node_records "$n"; done; } >corp.test.zone
  for name in com dev example.com corp.test; do printf '%s {\n  file %s.zone\n}\n' "$name" "$name"; done >Corefile
  printf '. {\n  file root.zone\n}\n' >>Corefile
  echo "server { listen $(primary 80 '[::]:80'); return 404; }" >sites.conf
  reload_world
)

# The ingress controller of the cases that ask for one. It is installed on first use, and runs until the next reset.
start_traefik() {
  local folder=$TOOLS/traefik
  flock "$TOOLS/traefik.lock" sh -c '[ -x "$0/bin/traefik" ] || micromamba create -y -q -p "$0" -c conda-forge traefik=3.7' "$folder"
  stop world traefik
  daemon world traefik "$folder/bin/traefik" --global.checknewversion=false "$@"
}

reload_world() (
  cd "$LAB/world"
  stop world coredns nginx
  cat >nginx.conf <<CONF
daemon off; master_process off; pid /run/nginx-own.pid; error_log stderr; events {}
http { access_log off; ssl_certificate tls.crt; ssl_certificate_key tls.key; include sites.conf; }
CONF
  daemon world coredns coredns -conf Corefile
  daemon world nginx nginx -c "$PWD/nginx.conf"
  await "the world's DNS" on world dig +time=1 +tries=1 "@$(address_of 1)" example.com SOA
  await "the load balancer" on world test -s /run/nginx-own.pid
)
