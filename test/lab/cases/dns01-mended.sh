# One Challenge meets three faults in turn, each once the last is mended. At the end only its old status is left.
code=certificate-not-issued subject=shop.example.com
. "$HERE/dns01.sh"
stage() { site; dns01 "$(not_propagated)"; }
add_cname() { record "_acme-challenge.$subject. CNAME shop.acme"; }
write_to_one_server() { unrecord CNAME; diverge ns2; publish_txt; }
hide_zone() { converge ns2; private_zone; lab reload; }
show_zone() { converge resolver; lab reload; }
symptom() { [[ $(kubectl -n shop get challenges -o name) ]]; }
