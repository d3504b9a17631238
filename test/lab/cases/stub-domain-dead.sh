# A zone is forwarded to the address of a Service that has since been made anew, with another address.
code=dns-zone-forward-broken subject=consul
stage() { corefile 's/^    \.:53 {$/    consul:53 {\n        errors\n        cache 30\n        forward . 10.96.0.77\n    }\n&/'; }
heal() { usual_corefile; }
symptom() { ! answers "$node" NXDOMAIN db.service.consul && answers "$node" NOERROR www.example.com; }
