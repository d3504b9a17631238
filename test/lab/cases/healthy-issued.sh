# A host that serves the certificate which was issued for it.
subject=shop.example.com
. "$HERE/certs.sh"
stage() { site; mint current '-10 days' '+80 days'; issuer "$HTTP01"; issued current; serve current; }
symptom() { [[ $(visit) == shop ]]; }
