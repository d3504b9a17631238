# The aggregator serves a certificate with a minute to live.
imitated='its first certificate is backdated, since one lasts three years'
. "$HERE/own-pods.sh"
# Its clock stays back until 20 s after it listens, so that the recheck at 30 s is the first to find a renewal due.
BACKDATE='
  import { subscribe } from "node:diagnostics_channel";
  const { now } = Date;
  let backMs = 3 * 365 * 86400e3 - 60e3;
  Date.now = () => now() - backMs;
  subscribe("tracing:net.server.listen:asyncStart", () => setTimeout(() => { backMs = 0; }, 20e3));'
set_options() { kubectl -n whydns set env deployment/whydns-aggregator "NODE_OPTIONS$1"; await_aggregator; }
stage() {
  set_options "=--import=data:text/javascript,$(jq -rn --arg code "$BACKDATE" '$code | @uri')"
  symptom || { echo "the certificate is not near its end" >&2; return 1; }
}
heal() { set_options -; }
symptom() { [[ $(served_certificate -noout -checkend 120) == *'will expire'* ]]; }
renewed() { served_certificate -noout -checkend 86400; }
await_renewal() { within 45 renewed || { echo "the certificate was not renewed" >&2; return 1; }; }
