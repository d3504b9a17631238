# The config expects a name at one address, and its record leads to another.
. "$HERE/config.sh"
code=name-check-failed subject=db.example.com
stage() { record "db A $UPSTREAM"; configure <<<"names: [{name: $subject, expect: [$LB]}]"; }
repair() { edit_records "s/^db A .*/db A $LB/"; }
symptom() { [[ $(ask "$node" +short "$subject") == "$UPSTREAM" ]]; }
