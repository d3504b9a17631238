# A program on one node leaks connections until the table is full. The entries are written straight into the table,
# as established and assured, which the kernel never evicts. Each namespace counts its own against the shared limit.
code=conntrack-full subject=$node

# Runs on the node. It goes on taking the places that expire, and ends by itself should nobody heal.
leak() {
  local next=0 batch
  batch=$(</proc/sys/net/netfilter/nf_conntrack_max)
  echo $$ >/run/leak.pid
  while ((SECONDS < 240)); do
    awk -v from=$next -v count="$batch" 'BEGIN { for (n = from; n < from + count; n++)
      printf "-I -p tcp -s 198.18.0.1 -d 198.19.0.%d --sport %d --dport 80 --state ESTABLISHED -u SEEN_REPLY,ASSURED -t 300\n",
        1 + n / 60000, 1024 + n % 60000 }' | conntrack -R -
    next=$((next + batch)) batch=200
    sleep 0.2
  done
}
table() { lab on "$node" cat "/proc/sys/net/netfilter/nf_conntrack_$1"; }
is_full() { (($(table count) >= $(table max))); }

stage() {
  lab on "$node" setsid -f bash -c "$(declare -f leak); leak" </dev/null &>/dev/null
  within 60 is_full
}
heal() {
  lab on "$node" bash -c '[[ ! -f /run/leak.pid ]] || kill -- "-$(</run/leak.pid)"; rm -f /run/leak.pid; conntrack -F' 2>/dev/null
}
symptom() { is_full && ! pods_talk "$node" "$peer" && pods_talk "$peer" "$bystander"; }
