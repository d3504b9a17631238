import { randomInt } from 'node:crypto';
import { type DnsRecord, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { type Failure, localError, malformed } from '../outcome.ts';
import type { HostContext } from './context.ts';
import { classify } from './guard.ts';
import { lookUp } from './lookup.ts';
import type { Zone } from './zone-cache.ts';

const MAX_NAMES_RESOLVED = 3;
const MAX_ADDRESSES_PER_FAMILY = 8;

/** IPv4 first, as most clusters have no more, and every server's first address before any second one. */
function inOrder(servers: string[][]): string[] {
  return [false, true].flatMap((ipv6) =>
    servers
      .flatMap((addresses) =>
        addresses.filter((address) => address.includes(':') === ipv6).map((address, rank) => ({ address, rank })),
      )
      .sort((a, b) => a.rank - b.rank)
      .map(({ address }) => address)
      .filter((address, index, all) => all.indexOf(address) === index)
      .slice(0, MAX_ADDRESSES_PER_FAMILY),
  );
}

/** Finds the addresses behind a zone's NS records: in the glue, or else through the cache. */
export async function locateZone(
  context: HostContext,
  name: string,
  nsRecords: DnsRecord[],
  additionals: DnsRecord[],
): Promise<Zone | Failure> {
  // A random start shares the load out among the servers.
  const start = randomInt(nsRecords.length);
  const names = [...nsRecords.slice(start), ...nsRecords.slice(0, start)].map((record) => record.data);
  const glue = additionals.filter(({ type }) => type === 'A' || type === 'AAAA');
  const glueOf = (server: string): string[] => glue.filter((record) => record.name === server).map(({ data }) => data);
  const glued = names.map(glueOf).filter((addresses) => addresses.length > 0);
  const unglued = names.filter((server) => glueOf(server).length === 0 && server !== context.host);
  const wanted = unglued.slice(0, Math.max(0, MAX_NAMES_RESOLVED - glued.length));
  const lookups = await Promise.all(wanted.map((server) => lookUp(context, server)));
  const servers = [...glued, ...lookups.map((lookup) => lookup.addresses)];
  const addresses = inOrder(servers.map((all) => all.filter((address) => classify(address) !== 'forbidden')));
  if (addresses.length > 0) return { name, addresses, ttlSeconds: Math.min(...nsRecords.map(({ ttl }) => ttl)) };
  if (servers.flat().length > 0) return localError(`the servers of "${name}" have only forbidden addresses`);
  const detail = `the cache gave no address for the servers of "${name}"`;
  for (const { reason } of lookups) if (reason !== Reason.ANSWERED) return { reason, detail };
  return malformed(detail);
}
