# A rule in the Corefile, meant to turn IPv6 off, denies that a name exists when it is asked for AAAA.
code=aaaa-mishandled
stage() { corefile 's/^\( *\)errors$/&\n\1template ANY AAAA {\n\1    rcode NXDOMAIN\n\1}/'; }
heal() { usual_corefile; }
symptom() { answers "$node" NOERROR "$API_NAME" A && answers "$node" NXDOMAIN "$API_NAME" AAAA; }
