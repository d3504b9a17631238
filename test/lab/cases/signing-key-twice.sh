# The API server's key file holds the signing key twice, as after a rotation that was run again.
PKI=$LAB/pki

public_key() { openssl pkey -in "$PKI/sa.key" -pubout; }
stage() { public_key >>"$PKI/sa.pub"; lab apiserver; }
heal() { public_key >"$PKI/sa.pub"; lab apiserver; }
symptom() { kubectl get --raw /openid/v1/jwks | jq -e '[.keys[].kid] | length > (unique | length)' >/dev/null; }
