import { type DnsAnswer, type DnsRecord, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { malformed, type Outcome } from '../outcome.ts';
import { type HostContext, pause, step } from './context.ts';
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
    const tries: Promise<ZoneReply>[] = [];
    const failures: ZoneReply[] = [];
    let accepted: ZoneReply | undefined;
    let wake = (): void => {};
    const acceptance = new Promise<void>((resolve) => {
      wake = resolve;
    });
    let expired = false;
    expiry.then(() => {
      expired = true;
    });

    for (const address of zone.addresses) {
      if (accepted || expired || tries.length - failures.filter(wasNotSent).length >= MAX_TRIES) break;
      const attempt = send(context, { address, port: DNS_PORT }, { ...question, noRecursion: true }, expiry).then(
        (outcome) => {
          const reply = judgeReply(outcome, address, zone.name);
          if (reply.reason === Reason.ANSWERED) {
            accepted ??= reply;
            wake();
          } else failures.push(reply);
          return reply;
        },
      );
      tries.push(attempt);
      await pause(context.stepTimeoutMs * STAGGER_SHARE, Promise.race([attempt, acceptance]));
    }
    await Promise.race([acceptance, Promise.all(tries)]);
    const telling = failures.find(({ dns }) => dns) ?? failures.find((failure) => !wasNotSent(failure)) ?? failures[0];
    return accepted ?? telling ?? { ...malformed(`"${zone.name}" has no servers`), server: '' };
  });
}
