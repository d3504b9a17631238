# A hosts block is added without fallthrough, so every name that it does not list gets SERVFAIL.
code=dns-config-broken
stage() { corefile "s/^\( *\)ready$/&\n\1hosts {\n\1    $LB registry.corp.test\n\1}/"; }
heal() { usual_corefile; }
symptom() { answers "$node" SERVFAIL "$API_NAME" && answers "$node" NOERROR registry.corp.test; }
