// Every name server of a zone, each asked on its own.
import { Reason, type TxtAnswer } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { localError, malformed, type Outcome } from '../outcome.ts';
import { DNS_PORT } from './ask-zone.ts';
import type { HostContext } from './context.ts';
import { soaIn, txtAnswer } from './dns01-txt-answer.ts';
import { classify } from './guard.ts';
import { ask, lookUp } from './lookup.ts';

const MAX_SERVERS = 8;

export interface NameServer {
  name: string;
  /** One of each family at most, IPv4 first. Empty where none was found that may be dialled. */
  addresses: string[];
  forbidden: boolean;
}

export interface Sought {
  zone: string;
  name: string;
  key: string;
}

/** The servers that a reply's NS records name. Their addresses are in its glue, or else come from the cache. */
export function nameServersIn(context: HostContext, zone: string, { dns }: Outcome): Promise<NameServer[]> {
  const records = dns?.answers.filter(({ type, name }) => type === 'NS' && name === zone) ?? [];
  const names = [...new Set(records.map(({ data }) => data))].sort().slice(0, MAX_SERVERS);
  return Promise.all(
    names.map(async (name) => {
      const glue = dns?.additionals.filter((it) => it.name === name && ['A', 'AAAA'].includes(it.type)) ?? [];
      const found = glue.length > 0 ? glue.map(({ data }) => data).sort() : (await lookUp(context, name)).addresses;
      const allowed = found.filter((address) => classify(address) !== 'forbidden');
      const addresses = [false, true].flatMap((ipv6) => allowed.find((it) => it.includes(':') === ipv6) ?? []);
      return { name, addresses, forbidden: found.length > 0 && allowed.length === 0 };
    }),
  );
}

export function askDirectly(context: HostContext, address: string, name: string, type: string): Promise<Outcome> {
  return ask(context, { address, port: DNS_PORT }, { name, type, noRecursion: true });
}

export async function askForRecord(
  context: HostContext,
  server: NameServer,
  { zone, name, key }: Sought,
): Promise<TxtAnswer> {
  const unasked = server.forbidden ? localError('it has only forbidden addresses') : malformed('it has no address');
  let first: TxtAnswer | undefined;
  for (const address of server.addresses) {
    const [txt, soa] = await Promise.all([
      askDirectly(context, address, name, 'TXT'),
      askDirectly(context, address, zone, 'SOA'),
    ]);
    const answer = { ...txtAnswer(address, txt, key, soaIn(soa) ?? soaIn(txt)), server: server.name };
    // Only a family that the pod has no route for is worth a second address.
    if (txt.reason !== Reason.UNREACHABLE && txt.reason !== Reason.LOCAL_ERROR) return answer;
    first ??= answer;
  }
  return first ?? { ...txtAnswer('', unasked, key), server: server.name };
}
