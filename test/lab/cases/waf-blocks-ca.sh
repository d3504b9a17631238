# bunkerity/bunkerweb#100: a list of bad bots matches the CA's user agent, so the self check passes and validation gets 403.
code=acme-path-blocked subject=shop.example.com
. "$HERE/certs.sh"
stage() {
  site; serve default "if (\$http_user_agent ~ Encrypt) { return 403; } $SOLVER"
  issuer "$HTTP01"; order_failed invalid ''; chall "$(refused "$PUBLIC: Invalid response from http://$subject$CHALLENGE_PATH: 403")"
}
symptom() { [[ $(challenge_code -A "$SELF_AGENT") == 200 && $(challenge_code -A "$CA_AGENT") == 403 ]]; }
# The CA's refusal stands until it has tried again, so the repair ends with the issuance that a renewal brings.
repair() {
  kubectl -n shop delete challenges,orders,certificaterequests --all
  mint current '-1 minute' '+90 days'; issued current; serve current "$SOLVER"
}
