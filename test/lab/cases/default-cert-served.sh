# Every object is in order, and the controller has fallen back to its self-signed certificate.
code=certificate-served-wrong subject=shop.example.com
. "$HERE/certs.sh"
stage() { site; mint current '-10 days' '+80 days'; issuer "$HTTP01"; issued current; serve default; }
symptom() { visit; (($? == 60)) && serves_default; }
repair() { serve current; }
