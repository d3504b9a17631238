import { inspect, missesBreak } from '../ingress/links/inspect.ts';
import { type DnsAnswer, RCODE, recordsOf } from '../probes/answer.ts';
import { NOTABLE_LOSS } from '../probes/burst.ts';
import type { Fault } from '../probes/fault.ts';
import type { HostObservation } from '../probes/observation.ts';
import type { Outcome } from '../probes/outcome.ts';
import { type DnsProbe, type HostProbe, hasRandomLabel, type Probe, type TargetProbe } from '../probes/probe.ts';
import type { Series } from './series.ts';
import { targetFlaw } from './targets.ts';

// The kernel starts evicting entries at 95%.
const CONNTRACK_NEARLY_FULL = 0.9;

/** An empty reply that neither knows the zone nor recurses. glibc and Go treat it as REFUSED. */
function isLame(answer: DnsAnswer): boolean {
  const empty = answer.answers.length === 0 && answer.additionals.length === 0;
  return empty && answer.rcode === RCODE.noError && !answer.authoritative && !answer.recursionAvailable;
}

function judgeRcode(rcode: number): Fault | undefined {
  if (rcode === RCODE.servfail) return 'servfail';
  if (rcode === RCODE.refused) return 'dns-refused';
  return rcode === RCODE.noError || rcode === RCODE.nxdomain ? undefined : 'dns-error';
}

/** A lookup that fails outright is left to the causes of cluster DNS first. */
function judgeHost(probe: HostProbe | TargetProbe, seen: HostObservation): Fault | undefined {
  const { ending = 'answered', rcode = RCODE.noError } = seen.pod ?? {};
  const unresolved = ending === 'answered' ? judgeRcode(rcode) : ending;
  if (unresolved) return unresolved;
  if (probe.kind === 'target') return targetFlaw(probe.target, seen) ? 'broken-link' : undefined;
  const { broken } = inspect(probe, seen);
  return broken && !broken.info ? 'broken-link' : undefined;
}

function judgeAnswer(probe: DnsProbe, answer: DnsAnswer): Fault | undefined {
  const error = judgeRcode(answer.rcode);
  if (error) return error;
  // Any word on the name shows that the upstream lives, and many nodes' names rightly have no record.
  if (probe.purpose === 'outside' || probe.purpose === 'host-outside' || probe.purpose === 'upstream')
    return isLame(answer) ? 'dns-refused' : undefined;
  if (probe.purpose === 'aaaa') return answer.rcode === RCODE.nxdomain ? 'nxdomain' : undefined;
  if (probe.purpose === 'node-name' || probe.purpose === 'host' || probe.purpose === 'aaaa-outside') return undefined;

  const found = recordsOf(answer, probe.type);
  if (hasRandomLabel(probe)) {
    if (answer.rcode === RCODE.nxdomain) return undefined;
    return found.length > 0 ? 'wrong-answer' : 'nodata';
  }
  if (answer.rcode === RCODE.nxdomain) return 'nxdomain';
  if (found.length === 0) return 'nodata';
  const expected = probe.expected ?? found;
  const same = found.every((data) => expected.includes(data)) && expected.every((data) => found.includes(data));
  return same ? undefined : 'wrong-answer';
}

/** What is wrong with an outcome, if anything. */
export function judge(probe: Probe, { ending, answer, host, more }: Outcome): Fault | undefined {
  const kernelIsEnough = probe.kind === 'connect' && (probe.target === 'agent' || probe.target === 'unused-port');
  if (ending === 'refused' && kernelIsEnough) return undefined;
  if (ending !== 'answered') return ending;
  if (probe.kind === 'host' || probe.kind === 'target') return host ? judgeHost(probe, host) : 'malformed';
  const { burst, responder, inspection } = more ?? {};
  if (burst && burst.lost > burst.runs * NOTABLE_LOSS) return 'timeout';
  if (probe.kind === 'echo' && probe.identity && responder && responder !== probe.identity) return 'wrong-responder';
  const table = probe.kind === 'inspect' && inspection?.conntrack;
  if (table && table.count >= table.max * CONNTRACK_NEARLY_FULL) return 'table-full';
  if (probe.kind !== 'dns') return undefined;
  return answer ? judgeAnswer(probe, answer) : 'malformed';
}

/** Of an outcome with no fault: whether it only failed to see the series' last one. */
export function isHollow({ probe, failures, samples }: Series, { host }: Outcome): boolean {
  const before = host && failures > 0 ? samples.at(-1)?.host : undefined;
  return probe.kind === 'host' && host !== undefined && before !== undefined && missesBreak(probe, before, host);
}
