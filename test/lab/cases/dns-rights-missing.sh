# CoreDNS may not list EndpointSlices. Its pods are probed on /health, so they are Ready all the same.
code=dns-api-disconnected
stage() { corefile '/resources: \[endpointslices\]/d; s|/ready, port: 8181|/health, port: 8080|'; }
heal() { usual_corefile; }
symptom() { answers "$node" SERVFAIL "$(fresh).default.svc.cluster.local" && answers "$node" NOERROR www.example.com; }
