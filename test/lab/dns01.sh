# What a case may use to stage DNS-01 challenges, beyond certs.sh.
. "$HERE/certs.sh"

FOLLOWING=${DNS01/rfc2136/cnameStrategy: Follow, rfc2136}

# asks OBJECT NAME SOLVER STATUS: a Certificate for a name that is in no Ingress, with its Challenge.
asks() {
  local wildcard=false
  [[ $2 != '*.'* ]] || wildcard=true
  put Certificate "$1" "{secretName: $1, dnsNames: ['$2'], $REF}" \
    "{conditions: [$(condition Ready False DoesNotExist "$NO_SECRET"), $(condition Issuing True DoesNotExist "$NO_SECRET")]}"
  put Challenge "$1" "{type: DNS-01, dnsName: ${2#\*.}, wildcard: $wildcard, token: $TOKEN, key: $TXT,
    url: '$CA/acme/chall/1/$1', $REF, solver: $3}" "$4"
}

# What cert-manager does once its check passes: the certificate is issued, and the objects below it go.
finish() {
  within 20 self_check
  kubectl -n shop delete challenges,orders,certificaterequests --all
  mint new '-1 hour' '+89 days'; issued new; serve new
}

# Only the resolver is left for pods to ask.
close_port_53() { drop world input "ip saddr != { $RESOLVER, $TLD, $NS1, $NS2 } ip daddr { $TLD, $NS1, $NS2 } $(to_port 53)"; }

# The cluster's resolver gets a zone of its own for example.com, once it is reloaded.
private_zone() {
  printf '%s\n' '$TTL 5' '@ SOA ns admin 1 60 60 60 600' '@ NS ns' "ns A $RESOLVER" "www A $LB" "$subject. A $LB" >"$WORLD/private.zone"
  ln -sf private.zone "$WORLD/resolver.zone"
}
