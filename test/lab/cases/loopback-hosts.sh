# Healthy: as on a laptop, the ingress hosts lead to loopback, and their controller reports no address or loopback too.
stage() {
  record '*.laptop A 127.0.0.1'
  ingress app.laptop.example.com '' app
  ingress api.laptop.example.com 127.0.0.1 api
  ingress shop.localhost "$LB" shop
}
symptom() { [[ $(ask "$node" +short app.laptop.example.com) == 127.0.0.1 ]]; }
