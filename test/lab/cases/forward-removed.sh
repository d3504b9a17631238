# An edit of the Corefile loses the forward line.
code=dns-config-broken
stage() { corefile '/forward \./d'; }
heal() { usual_corefile; }
symptom() { answers "$node" SERVFAIL "$(fresh).example.com" && answers "$node" NOERROR "$API_NAME"; }
