import { type DnsAnswer, type DnsRecord, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { race } from '../../../runtime/race.ts';
import { malformed, type Outcome } from '../outcome.ts';
import { type HostContext, step } from './context.ts';
import { conclusive, NOERROR, type Question, send } from './lookup.ts';
import { isWithin } from './names.ts';
import type { Zone } from './zone-cache.ts';

export const DNS_PORT = 53;
const MAX_TRIES = 3;
/** Of the step timeout, so that the last server still has most of it. */
const STAGGER_SHARE = 1 / 5;

/** ANSWERED only for an authoritative answer or a referral. Any other reply is MALFORMED, and kept in `dns`. */
export interface ZoneReply extends Outcome {
  server: string;
  /** The NS records of a zone that is closer to the name. */
  referral?: DnsRecord[];
}

function referralIn({ name, rcode, answers, authorities }: DnsAnswer, zone: string): DnsRecord[] {
  if (rcode !== NOERROR || answers.length > 0 || authorities.some(({ type }) => type === 'SOA')) return [];
  const closer = authorities.filter(
    (record) => record.type === 'NS' && isWithin(name, record.name) && !isWithin(zone, record.name),
  );
  return closer.filter((record) => record.name === closer[0]?.name);
}

export function judgeReply(outcome: Outcome, server: string, zone: string): ZoneReply {
  const { reason, detail, dns } = outcome;
  const who = `${server}, a server of "${zone}"`;
  if (reason !== Reason.ANSWERED || !dns) return { server, reason, detail: `${who}: ${detail}` };
  if (conclusive(outcome) && dns.authoritative) return { ...outcome, server };
  const referral = referralIn(dns, zone);
  if (referral.length > 0) return { ...outcome, server, referral };
  return { ...malformed(`${who}: ${conclusive(outcome) ? 'not authoritative' : `rcode ${dns.rcode}`}`), server, dns };
}

/** As for every address of a family that the pod has no route for. */
function wasNotSent({ reason }: Outcome): boolean {
  return reason === Reason.UNREACHABLE || reason === Reason.LOCAL_ERROR;
}

/** Asks up to three of the zone's servers, staggered, within one step timeout. */
export function askZone(context: HostContext, zone: Zone, question: Question): Promise<ZoneReply> {
  return step(context, async (expiry) => {
    const failures: ZoneReply[] = [];
    let triesLeft = MAX_TRIES;
    let expired = false;
    expiry.then(() => {
      expired = true;
    });

    async function attempt(address: string): Promise<ZoneReply> {
      if (expired || triesLeft === 0) throw new Error('no try is left');
      triesLeft--;
      const outcome = await send(context, { address, port: DNS_PORT }, { ...question, noRecursion: true }, expiry);
      const reply = judgeReply(outcome, address, zone.name);
      if (reply.reason === Reason.ANSWERED) return reply;
      if (wasNotSent(reply)) triesLeft++;
      failures.push(reply);
      throw new Error(reply.detail);
    }

    const result = await race(zone.addresses, { attempt, staggerMs: context.stepTimeoutMs * STAGGER_SHARE });
    if ('winner' in result) return result.winner;
    const telling = failures.find(({ dns }) => dns) ?? failures.find((failure) => !wasNotSent(failure)) ?? failures[0];
    return telling ?? { ...malformed(`"${zone.name}" has no servers`), server: '' };
  });
}
