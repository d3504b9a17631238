// What counts as a right answer to each purpose of DNS question.
import { type DnsAnswer, RCODE, recordsOf } from '../probes/answer.ts';
import type { Fault } from '../probes/fault.ts';
import { type DnsProbe, hasRandomLabel, type Purpose } from '../probes/probe.ts';
import { judgeRcode } from './faults.ts';

const ANY_ANSWER_WILL_DO = new Set<Purpose>(['absent', 'outside-tcp', 'outside-loss', 'zone']);

/** An empty reply that neither knows the zone nor recurses. glibc and Go treat it as REFUSED. */
function isLame(answer: DnsAnswer): boolean {
  const empty = answer.answers.length === 0 && answer.additionals.length === 0;
  return empty && answer.rcode === RCODE.noError && !answer.authoritative && !answer.recursionAvailable;
}

export function judgeAnswer(probe: DnsProbe, answer: DnsAnswer): Fault | undefined {
  // Even an error shows that packets got out and back.
  if (probe.purpose === 'egress') return undefined;
  const error = judgeRcode(answer.rcode);
  // systemd-resolved forwards no name without a dot, and says SERVFAIL or REFUSED where others say NXDOMAIN.
  const isBareNodeName = probe.purpose === 'node-name' && answer.name === probe.name && !probe.name.includes('.');
  if (error) return isBareNodeName && error !== 'dns-error' ? undefined : error;
  // Any answer, even NXDOMAIN, shows that the upstream is alive.
  if (probe.purpose === 'outside' || probe.purpose === 'host-outside' || probe.purpose === 'upstream')
    return isLame(answer) ? 'dns-refused' : undefined;
  if (ANY_ANSWER_WILL_DO.has(probe.purpose)) return undefined;
  if (probe.purpose === 'aaaa') return answer.rcode === RCODE.nxdomain ? 'nxdomain' : undefined;
  // These names may rightly have no record, so their causes read the answer themselves.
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
