# The faults that every platform's case offers on top of its layout. `mend` ends any of them, and keeps the layout.
cut_overlay() { drop "$node" input 'udp dport 8472'; }
silence_upstream() { drop world input "$(to_port 53)"; }
mend() { undrop; }
