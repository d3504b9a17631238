// Lets what the pod itself saw outrank the prediction, and says where the two differ.
import { distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { statusOf } from '../explain/explain.ts';
import type { ExplainedLookup, ExplainedQuery, Explanation } from '../explain/explanation.ts';
import { NAME_CODES } from '../explain/name-findings.ts';
import { POD_DNS_MISCONFIGURED } from '../explain/pod-settings.ts';
import type { Finding } from '../report/finding.ts';
import { oneOffFinding } from '../report/one-off-finding.ts';
import { parseResolvConf } from '../resolvers/resolv-conf.ts';
import { blockedInPod, POD_TRAFFIC_BLOCKED } from './blocked.ts';
import { type InsideLookup, lookUpInside } from './lookup.ts';
import type { SeenInside } from './seen.ts';

const BY_POLICY = 'dns-blocked-by-policy';

const gotReply = ({ attempts }: ExplainedQuery): boolean =>
  attempts.some(({ outcome }) => outcome !== 'timeout' && outcome !== 'port-unreachable');
const gotNoReply = (query: ExplainedQuery): boolean => query.attempts.length > 0 && !gotReply(query);
const isFound = ({ result }: ExplainedLookup): boolean => result === 'found';

/** Two answers for one name may differ in their addresses, as with round-robin DNS. */
function agree(a: ExplainedLookup, b: ExplainedLookup | undefined): boolean {
  if (a.result === 'unknown' || b?.result === 'unknown') return true;
  if (a.result !== b?.result) return false;
  const isSameName = !a.fromHostsFile && !b.fromHostsFile && a.foundAs === b.foundAs;
  return !isFound(a) || isSameName || a.addresses.some((address) => b.addresses.includes(address));
}

function resultWords({ result, addresses, fromHostsFile }: ExplainedLookup): string {
  if (addresses.length > 0) return `${list(addresses, 3)}${fromHostsFile ? ' from /etc/hosts' : ''}`;
  return result === 'try-again' ? 'a temporary failure' : 'no address';
}

function fileChanges(predicted: Explanation, own: InsideLookup): string[] {
  const expected = parseResolvConf(predicted.resolvConf, 'glibc');
  const real = parseResolvConf(own.resolvConf, 'glibc');
  const change = (what: string, is: string, should: string): string | undefined =>
    is === should
      ? undefined
      : `/etc/resolv.conf has ${what} ${is || 'nothing'}, where the pod's spec gives ${should || 'nothing'}`;
  const pinned = own.lookups.find(({ fromHostsFile }) => fromHostsFile);
  return distinct([
    change('nameserver', real.nameservers.join(' '), expected.nameservers.join(' ')),
    change('search', real.search.join(' '), expected.search.join(' ')),
    change('ndots', `${real.ndots}`, `${expected.ndots}`),
    pinned && !predicted.lookups.some(({ fromHostsFile }) => fromHostsFile)
      ? `/etc/hosts gives ${list(pinned.addresses)} for the name, which no hostAliases entry does`
      : undefined,
  ]);
}

/** The nameservers that answer the agent, and never the pod. */
function serversLostToPod(predicted: Explanation, { queries }: InsideLookup): string[] {
  const needed = distinct(queries.filter(({ sentBy }) => sentBy.length > 0).map(({ server }) => server));
  return needed.filter(
    (server) =>
      queries.every((query) => query.server !== server || gotNoReply(query)) &&
      predicted.queries.some((query) => query.server === server && gotReply(query)),
  );
}

function changedFiles({ namespace, name }: Explanation, pod: string, evidence: string[]): Statement {
  return {
    severity: 'warning',
    subject: `${namespace}/${pod}`,
    tenant: { namespace },
    summary: `The resolver files in the pod ${namespace}/${pod} are not what its spec gives, and so ${name} does not resolve there as it should.`,
    evidence,
    fix: "Find what rewrites them, such as an entrypoint script, an init container or a VPN sidecar, and set spec.dnsConfig in its place. If they were edited by hand, or the kubelet's DNS settings have changed since the pod started, delete the pod so that it is made anew.",
  };
}

export function explainFromInside<Predicted extends Explanation>(
  predicted: Predicted,
  seen: SeenInside,
  pod: string,
): Predicted {
  const { name, namespace } = predicted;
  const own = lookUpInside(predicted, seen);
  const twinOf = ({ resolver }: ExplainedLookup): ExplainedLookup | undefined =>
    predicted.lookups.find((each) => each.resolver === resolver);
  const odd = own.lookups.find((lookup) => !agree(lookup, twinOf(lookup)));
  const twin = odd && twinOf(odd);
  const difference =
    odd && twin && `the pod gets ${resultWords(odd)} for ${name}, where whydns predicted ${resultWords(twin)}`;
  const changes = fileChanges(predicted, own);
  const lost = serversLostToPod(predicted, own);

  // Only UDP is measured, so a block of TCP alone stands.
  const answersAll =
    own.queries.some(gotReply) &&
    own.queries.every(({ attempts }) => attempts.every(({ outcome }) => outcome !== 'timeout'));
  const isRefuted = ({ code, summary }: Finding): boolean =>
    code === BY_POLICY
      ? answersAll && summary.includes('over UDP')
      : NAME_CODES.includes(code) && own.lookups.every(isFound) && odd !== undefined;
  const findings = predicted.findings.filter((finding) => !isRefuted(finding));
  const refuted = predicted.findings.filter(isRefuted).map(({ code }) => code);

  // A changed file that sends an outside name elsewhere may be meant to.
  const isHarmed = odd && twin && isFound(twin) && (!isFound(odd) || twin.foundAs?.includes('.svc.'));
  if (lost.length > 0 && !findings.some(({ code }) => code === BY_POLICY)) {
    const evidence = [`UDP queries to ${list(lost)}: none is answered from inside the pod, and the agent's are`];
    findings.unshift(
      oneOffFinding(
        POD_TRAFFIC_BLOCKED,
        blockedInPod(namespace, pod, `its nameserver ${list(lost)}`, evidence),
        predicted,
      ),
    );
  } else if (isHarmed && lost.length === 0 && changes.length > 0) {
    findings.unshift(
      oneOffFinding(POD_DNS_MISCONFIGURED, changedFiles(predicted, pod, distinct([...changes, difference])), predicted),
    );
  }

  const notes = distinct([
    difference && `The measurement differs from the prediction: ${difference}.`,
    ...changes.map((change) => `${change}.`),
    refuted.length > 0
      ? `whydns predicted ${list(refuted)}, and the measurement inside the pod does not bear that out.`
      : undefined,
  ]).map((note) => plain(note));
  return {
    ...predicted,
    ...own,
    inside: { measured: true },
    status: statusOf(own.lookups, findings),
    findings,
    notes: [...notes, ...(notes.length > 0 ? [] : predicted.notes)],
  };
}
