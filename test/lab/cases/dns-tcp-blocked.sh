# One node's firewall lets DNS through to and from its pods over UDP only.
code=dns-tcp-blocked subject=$node
stage() { drop "$node" forward 'tcp dport 53'; }
symptom() { ! ask "$node" +tcp "$API_NAME" && all_answered "$node" "$API_NAME" && ask "$peer" +tcp "$API_NAME"; }
