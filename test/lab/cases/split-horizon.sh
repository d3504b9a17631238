# An old entry in the Corefile gives pods another address for the host, where nothing lives any more.
code=split-horizon subject=www.example.com
stage() {
  corefile "s/^        cache 30/        hosts {\n            192.168.77.9 $subject\n            fallthrough\n        }\n&/"
  serve_solver; issuing "$subject"
}
repair() { usual_corefile; }
heal() { usual_corefile; }
symptom() { ! challenge_passes "$subject" && ask node1 +short "@$UPSTREAM" "$subject" | grep -qx "$LB"; }
