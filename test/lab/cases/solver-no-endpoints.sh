# The solver's Service has no pod. The redirect to HTTPS before it is harmless, and must not get the blame.
code=acme-solver-unrouted subject=www.example.com
imitated="nginx is told to give the 503 that a controller gives for a Service without endpoints"
behind_redirect() { sites <<<"server { listen 80; $TO_HTTPS } server { listen 443 ssl; $1 }"; }
stage() { behind_redirect 'return 503;'; issuing "$subject"; solver_service "$subject"; }
repair() { solver_pod "$subject"; behind_redirect "$SOLVER"; }
symptom() { ! solver_is_ready && ends_with 503 "$subject"; }
