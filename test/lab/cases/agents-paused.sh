# One node's agents are frozen, and later all. Their kernels still answer handshakes.
. "$HERE/own-pods.sh"
stage() { signal_agents STOP "$node"; }
pause_the_rest() { signal_agents STOP $(nodes_but "$node"); }
heal() { signal_agents CONT $NODES; }
symptom() { ! lab on "$node" curl -sf -m 1 --noproxy '*' http://127.0.0.1:9855/readyz; }
