# A sign-on proxy sends every visitor without a session to its login page.
code=acme-path-blocked subject=www.example.com
stage() { sites <<<"server { listen 80; $LOGIN }"; issuing "$subject"; }
repair() { serve_solver; }
symptom() { [[ $(fetch "$subject") == *password* ]]; }
