# The solver runs, but the ingress has no route to it, as when its Ingress has the wrong class.
code=acme-solver-unrouted subject=www.example.com
stage() { issuing "$subject"; solver_service "$subject"; solver_pod "$subject"; }
repair() { serve_solver; }
symptom() { solver_is_ready && ends_with 404 "$subject"; }
