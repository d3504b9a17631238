# cert-manager could not make the solver's pod.
code=acme-solver-unrouted subject=www.example.com
imitated="the Challenge's status is written as cert-manager would write it"
stage() {
  issuing "$subject"
  challenge_status '{"presented": false, "reason": "pods \"cm-acme-http-solver-x7k2p\" is forbidden: exceeded quota: pods"}'
}
repair() { serve_solver; challenge_status '{"presented": true, "reason": null}'; }
symptom() { ends_with 404 "$subject"; }
