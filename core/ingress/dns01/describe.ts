// The lines of evidence that the DNS-01 findings share.
import { distinct } from '../../basics/collections.ts';
import { count, duration } from '../../basics/words.ts';
import type { Dns01Solver } from '../../cluster/dns01-info.ts';
import { isFromHere } from '../../cluster/origin.ts';
import type { Dns01View, TxtAnswer } from '../../probes/dns01-observation.ts';
import type { Chain } from '../chain.ts';
import { describeRcode } from '../describe.ts';
import { soughtRecord } from './record.ts';
import { isConclusive } from './view.ts';

export function nameServer({ server, address }: TxtAnswer): string {
  return server && address ? `${server} (${address})` : server || address;
}

export function withSerial(answer: TxtAnswer): string {
  const serial = answer.soaZone ? `serial ${answer.serial}` : undefined;
  const details = distinct([answer.server ? answer.address || undefined : undefined, serial]).join(', ');
  return `${answer.server || answer.address}${details ? ` (${details})` : ''}`;
}

export function describeAnswer(answer: TxtAnswer, knowsKey: boolean): string {
  const { ending, detail, rcode, hasKey, values, alias } = answer;
  if (ending !== 'answered') return `no answer (${detail || ending || 'not asked'})`;
  if (!isConclusive(answer)) return describeRcode(rcode);
  if (hasKey) return "has the Challenge's key";
  if (alias) return `a CNAME to ${alias}`;
  if (values === 0) return 'no TXT record';
  return `${count(values, 'TXT value')}${knowsKey ? ", but not the Challenge's key" : ''}`;
}

function viewLines(record: string, view: Dns01View, where: string, knowsKey: boolean): string[] {
  const { aliases, wildcard, zone, servers, failure } = view;
  return distinct([
    aliases.length > 0
      ? `${where}${record} is a CNAME to ${aliases.join(', then to ')}${wildcard ? ', by a wildcard record' : ''}`
      : undefined,
    failure ? `${where}the zone's servers could not be found: ${failure}` : undefined,
    ...servers.map((answer) => {
      const lame = isConclusive(answer) && !answer.authoritative ? ', and does not speak for the zone' : '';
      return `${where}${withSerial(answer)}, a server of ${zone}: ${describeAnswer(answer, knowsKey)}${lame}`;
    }),
  ]);
}

function solverLine({ provider, followsCnames, zone, skipsSelfCheck, resolvers }: Dns01Solver): string {
  return distinct([
    `the solver is ${provider}, with cnameStrategy ${followsCnames ? 'Follow' : 'None'}`,
    zone && `writes to the zone ${zone}`,
    skipsSelfCheck ? 'skips the self check' : undefined,
    resolvers.length > 0 ? `checks only at ${resolvers.join(' and ')}` : undefined,
  ]).join(', and ');
}

/** Each step of the replay, with what cert-manager says. Empty where there was neither a replay nor a Challenge. */
export function dns01Lines({ probe, host, seen: { dns01: seen } }: Chain): string[] {
  const challenge = host.acme?.dns01;
  const record = soughtRecord(probe) ?? '';
  const knowsKey = challenge !== undefined;
  const resolver = isFromHere(probe) ? `the nameserver ${probe.server.address}` : "the pods' resolver";
  const { delegated, local, cached } = seen ?? {};
  const left = cached && !cached.hasKey && cached.ttl > 0 ? `, for ${duration(cached.ttl * 1000)} more` : '';
  return distinct([
    ...(delegated ? viewLines(record, delegated, local ? 'by public delegation, ' : '', knowsKey) : []),
    ...(local ? viewLines(record, local, `as ${resolver} has it, `, knowsKey) : []),
    cached && `${resolver} itself: ${describeAnswer(cached, knowsKey)}${left}`,
    challenge && solverLine(challenge.solver),
    challenge?.reason && `cert-manager says: ${challenge.reason}`,
  ]);
}
