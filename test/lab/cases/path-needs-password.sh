# Basic authentication guards the whole host, the challenge's path too.
code=acme-path-blocked subject=www.example.com
stage() { sites <<<"server { listen 80; $PASSWORD }"; issuing "$subject"; }
repair() { sites <<<"server { listen 80; $PASSWORD $SOLVER }"; }
symptom() { ends_with 401 "$subject"; }
