# A client sends more uncached names at once than max_concurrent allows. The node must host a replica.
. "$HERE/dns-load.sh"
code=dns-overloaded subject=$node
stage() {
  limit_concurrency 15
  # The lab's upstream answers too quickly for queries to pile up, so its link is slowed to that of a distant one.
  lab on world tc qdisc add dev lan root tbf rate 600kbit burst 2kb limit 64kb
  send_load .example.com 600
  within 30 is_rejecting
}
heal() { stop_running "$node"; decongest world lan; reload_corefile ''; }
symptom() { is_rejecting; }
