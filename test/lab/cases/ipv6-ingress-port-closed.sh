# In an IPv6-only lab, the load balancer listens for HTTPS only, and HTTP-01 starts on port 80.
. "$HERE/cases/ingress-port-closed.sh"
stage() { sites <<<"server { listen [::]:443 ssl; $SOLVER }"; issuing "$subject" fd00:77::2; }
repair() { sites <<<"server { listen [::]:80; $SOLVER }"; }
