import { type DnsProbe, hasRandomLabel, type Probe } from '../plan/probe.ts';
import { type DnsAnswer, type Fault, type Outcome, recordsOf } from './series.ts';

export const RCODE = { noError: 0, servfail: 2, nxdomain: 3, refused: 5 } as const;

/** An empty reply that neither knows the zone nor recurses. glibc and Go treat it as REFUSED. */
function isLame(answer: DnsAnswer): boolean {
  const empty = answer.answers.length === 0 && answer.additionals.length === 0;
  return empty && answer.rcode === RCODE.noError && !answer.authoritative && !answer.recursionAvailable;
}

function judgeAnswer(probe: DnsProbe, answer: DnsAnswer): Fault | undefined {
  if (answer.rcode === RCODE.servfail) return 'servfail';
  if (answer.rcode === RCODE.refused) return 'dns-refused';
  if (answer.rcode !== RCODE.noError && answer.rcode !== RCODE.nxdomain) return 'dns-error';
  // Any word on the name shows that the upstream lives, and many nodes' names rightly have no record.
  if (probe.purpose === 'outside') return isLame(answer) ? 'dns-refused' : undefined;
  if (probe.purpose === 'node-name') return undefined;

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
export function judge(probe: Probe, { ending, answer }: Outcome): Fault | undefined {
  if (ending === 'refused' && probe.kind === 'connect' && probe.target !== 'kubelet') return undefined;
  if (ending !== 'answered') return ending;
  if (probe.kind !== 'dns') return undefined;
  return answer ? judgeAnswer(probe, answer) : 'malformed';
}
