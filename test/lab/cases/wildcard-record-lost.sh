# Thirty ingress hosts depend on one wildcard record, and it is gone.
code=host-record-missing
stage() {
  serve_solver
  in_shop <<<"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
    spec: {ingressClassName: nginx, rules: [$(seq -s, -f '{host: h%g.apps.example.com}' 30)]}}"
  ingress_address "$LB"
}
repair() { record "*.apps A $LB"; }
symptom() { answers node1 NXDOMAIN h1.apps.example.com; }
