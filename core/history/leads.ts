// Which changes came just before a finding, and could have to do with it.
import { duration } from '../basics/words.ts';
import type { Change } from '../cluster/happenings.ts';
import type { OpenFinding } from '../findings/tracker.ts';

// An edited ConfigMap takes a minute or two to reach its pods, and a rollout some minutes to reach a node.
const BEFORE_MS = 600_000;
// A change is dated when whydns hears of it, which may be just after the first probe has failed.
const LAG_MS = 3000;
const MAX_LEADS = 3;
const LEAD = 'a lead, not proof: ';

const ABOUT_LOOKUPS = /^(dns-|search-domain-|nodelocal-|aaaa-|name-check-|paired-query-|udp-flow-|split-horizon)/;
const ABOUT_SERVICES =
  /^(service-proxy-|host-to-service-|udp-flow-|hairpin-|conntrack-|bridge-|apiserver-|dns-api-|nodelocal-|webhook-)/;
const ABOUT_POD_NETWORK =
  /^(overlay-|pod-|mtu-|packet-|forwarding-|probe-blocked|node-path-|dns-(replica-down|tcp-|upstream-(timeout|loss)))/;
const CONCERNS: Record<string, RegExp[]> = {
  dns: [ABOUT_LOOKUPS],
  proxy: [ABOUT_SERVICES],
  // Some plugins stand in for kube-proxy.
  plugin: [ABOUT_POD_NETWORK, ABOUT_SERVICES],
};

type Subject = Pick<OpenFinding, 'code' | 'severity' | 'nodes' | 'since'>;

function isRelated({ part, nodes = [] }: Change, { code, nodes: blamed }: Subject): boolean {
  if (code === 'unexplained-failure') return true;
  if (part === 'node') return nodes.some((node) => blamed?.includes(node));
  return CONCERNS[part]?.some((pattern) => pattern.test(code)) ?? false;
}

export const isLead = (line: string): boolean => line.startsWith(LEAD);

/** Lines of evidence. `changes` has the newest first. */
export function leadsOf(finding: Subject, changes: Change[]): string[] {
  if (finding.severity === 'info') return [];
  return changes
    .filter((change) => isRelated(change, finding))
    .flatMap(({ at, notBefore, summary }) => {
      const aheadMs = finding.since - Date.parse(at);
      if (aheadMs > BEFORE_MS || Date.parse(notBefore ?? at) > finding.since + LAG_MS) return [];
      const when = notBefore
        ? 'while whydns was not watching'
        : aheadMs < 1000
          ? 'as this began'
          : `${duration(Math.round(aheadMs / 1000) * 1000)} before this began`;
      return `${LEAD}${when}, ${summary}`;
    })
    .slice(0, MAX_LEADS);
}
