import { inspect } from '../hosts/inspect.ts';
import type { HostObservation } from '../hosts/observation.ts';
import { type DnsProbe, type HostProbe, hasRandomLabel, type Probe, type TargetProbe } from '../plan/probe.ts';
import { type DnsAnswer, type Fault, type Outcome, RCODE, recordsOf } from './series.ts';
import { targetFlaw } from './targets.ts';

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
  if (probe.purpose === 'outside') return isLame(answer) ? 'dns-refused' : undefined;
  if (probe.purpose === 'node-name' || probe.purpose === 'host') return undefined;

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
export function judge(probe: Probe, { ending, answer, host }: Outcome): Fault | undefined {
  const kernelIsEnough = probe.kind === 'connect' && (probe.target === 'agent' || probe.target === 'unused-port');
  if (ending === 'refused' && kernelIsEnough) return undefined;
  if (ending !== 'answered') return ending;
  if (probe.kind === 'host' || probe.kind === 'target') return host ? judgeHost(probe, host) : 'malformed';
  if (probe.kind !== 'dns') return undefined;
  return answer ? judgeAnswer(probe, answer) : 'malformed';
}
