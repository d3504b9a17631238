# The load balancer listens for HTTPS only, and HTTP-01 starts on port 80.
code=ingress-unreachable subject=www.example.com
stage() { sites <<<"server { listen 443 ssl; $SOLVER }"; issuing "$subject"; }
repair() { serve_solver; }
symptom() { fetch "$subject"; (($? == 7)); }
