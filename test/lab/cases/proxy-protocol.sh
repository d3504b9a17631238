# The ingress expects a PROXY line, and pods reach it without passing whatever would add one.
code=proxy-protocol-mismatch subject=www.example.com
stage() { sites <<<"server { listen 80 proxy_protocol; $SOLVER }"; issuing "$subject"; }
repair() { serve_solver; }
symptom() { ! challenge_passes "$subject" && challenge_passes "$subject" --haproxy-protocol; }
