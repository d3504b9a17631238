# The upstream resolver fails every AAAA query.
code=aaaa-mishandled
stage() { sed -i 's/^  file .*/&\n  template ANY AAAA {\n    rcode SERVFAIL\n  }/' "$WORLD/Corefile"; lab reload; }
symptom() { answers "$node" NOERROR www.example.com A && answers "$node" SERVFAIL www.example.com AAAA; }
