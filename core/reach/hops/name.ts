// Does the name lead anywhere for this caller?
import { command } from '../../basics/shell.ts';
import { list } from '../../basics/words.ts';
import type { Explanation } from '../../explain/explanation.ts';
import { NAME_CODES } from '../../explain/name-findings.ts';
import { POD_TRAFFIC_BLOCKED } from '../../inside/blocked.ts';
import type { Finding } from '../../report/finding.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import { causeOfLookup, troubledQueries } from '../model/cluster-causes.ts';
import type { Measurement } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict } from '../model/result.ts';
import { foundBy, isMisanswered } from '../model/symptoms.ts';
import { agentWords } from '../model/words.ts';

/** These are about this caller and this name, where the lookup's other findings are only near it. */
const OWN_CODES: readonly string[] = [...NAME_CODES, 'dns-blocked-by-policy', POD_TRAFFIC_BLOCKED];
const QUERIES_QUOTED = 4;

function unresolved(measurement: Measurement, lookup: Explanation, summary: string): Finding {
  const { name, namespace, lookups, notes } = lookup;
  const troubled = troubledQueries(lookup).slice(0, QUERIES_QUOTED);
  const statement = {
    severity: 'warning' as const,
    subject: name,
    names: [name],
    tenant: { namespace },
    summary: `${summary}.`,
    evidence: [
      ...lookups.map(({ resolver, result, addresses }) => `under ${resolver}: ${result} ${list(addresses)}`.trim()),
      ...troubled.map((query) => `${query.type} ${query.name} at ${query.server}: ${query.attempts.at(-1)?.outcome}`),
      ...notes,
    ],
    fix: `Check the spelling, and the name's DNS record. To see each query, run "${command`whydns explain ${name}`}" for the same pod.`,
  };
  return oneOffFinding('target-unreachable', statement, measurement);
}

function resolvedWords({ destination }: Measurement, lookup: Explanation): string {
  const found = foundBy(lookup);
  if (!found)
    return `${lookup.name} ${troubledQueries(lookup).length > 0 ? 'gets no answer from DNS' : 'does not resolve to its own address'}`;
  const as = found.fromHostsFile ? ' by the hosts file' : found.foundAs === lookup.name ? '' : ` as ${found.foundAs}`;
  const alias = destination?.alias ? `, through the ExternalName Service ${destination.alias}` : '';
  return `${lookup.name} resolves${as} to ${list(found.addresses)}${alias}`;
}

export const nameHop: HopJudge = ({ measurement }) => {
  const { lookup, agent, destination } = measurement;
  if (!lookup) return undefined;
  const found = foundBy(lookup);
  const resolved = resolvedWords(measurement, lookup);
  const verdict = (state: Hop['state'], summary: string, findings: Finding[] = []): HopVerdict => ({
    hop:
      found?.fromHostsFile && !lookup.inside
        ? { name: 'name', state, summary, basis: 'derived', from: "the pod's hosts file" }
        : {
            name: 'name',
            state,
            summary,
            basis: 'measured',
            from: lookup.inside ? 'inside the pod' : agentWords(agent),
          },
    findings,
  });

  const own = lookup.findings.filter(({ code, severity }) => OWN_CODES.includes(code) && severity !== 'info');
  if (own[0]) return verdict('broken', found ? `${resolved}, but see ${own[0].code}` : resolved, [own[0]]);

  const failing = lookup.lookups.filter(({ result }) => result !== 'found' && result !== 'unknown');
  const lost = troubledQueries(lookup).length > 0;
  const misanswered = isMisanswered(measurement);
  let summary = resolved;
  if (misanswered) summary += `, while the Service has ${list(destination?.service?.clusterIps ?? [])}`;
  else if (found && failing.length > 0) summary += `, but not under ${list(failing.map(({ resolver }) => resolver))}`;
  else if (found && lost) summary += ', but some queries got no answer';

  const cause = failing.length > 0 || lost || misanswered ? causeOfLookup(measurement, lookup) : undefined;
  if (cause) return verdict('broken', summary, [cause]);
  if (misanswered) return verdict('unknown', `${summary}, as happens for a while after a Service is made anew`);
  if (found) return verdict(failing.length > 0 ? 'unknown' : 'ok', summary);
  // A policy may keep the agent from a nameserver that the pod reaches, but a nameserver's answer is the same for both.
  const isSilent = lookup.queries.every(({ attempts }) => attempts.every(({ outcome }) => outcome === 'timeout'));
  if (failing.length === 0 || isSilent)
    return verdict('unknown', `${summary}, and no fault of the cluster explains that`);
  return verdict('broken', summary, [unresolved(measurement, lookup, summary)]);
};
