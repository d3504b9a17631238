// Asks the pod's nameservers all that a stub resolver could ask them. The command works out which replies count.
import { isIP } from 'node:net';
import { create } from '@bufbuild/protobuf';
import { ProbeSchema, Reason, ResultSchema, Transport } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type InsideQuery, InsideQuerySchema } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { INSIDE_QUERY_TIMEOUT_MS } from '../../proto/inside.ts';
import type { Dialer } from '../basics/dialer.ts';
import { runProbe } from '../runner/run-probe.ts';

const DNS_PORT = 53;
/** What resolvers and the kubelet allow. */
const MAX_NAMESERVERS = 3;
const MAX_SEARCHES = 32;

function wordsAfter(keyword: RegExp, resolvConf: string): string[][] {
  return resolvConf
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([first = '']) => keyword.test(first))
    .map((words) => words.slice(1));
}

function candidatesOf(host: string, resolvConf: string): string[] {
  if (host.endsWith('.')) return [host.slice(0, -1)];
  // Resolvers differ on which of several lines counts, so all are taken, the last first.
  const suffixes = wordsAfter(/^(search|domain)$/, resolvConf)
    .reverse()
    .flat()
    .slice(0, MAX_SEARCHES);
  return [...new Set([...suffixes.map((suffix) => `${host}.${suffix}`.replace(/\.+$/, '')), host])];
}

function serversOf(resolvConf: string): string[] {
  const servers = wordsAfter(/^nameserver$/, resolvConf).flatMap(([address = '']) => (isIP(address) ? [address] : []));
  return servers.length > 0 ? [...new Set(servers.slice(0, MAX_NAMESERVERS))] : ['127.0.0.1'];
}

async function ask(name: string, type: string, server: string, dialer: Dialer): Promise<InsideQuery> {
  const probe = create(ProbeSchema, {
    address: server,
    port: DNS_PORT,
    timeoutMs: INSIDE_QUERY_TIMEOUT_MS,
    kind: { case: 'dns', value: { transport: Transport.UDP, name, type } },
  });
  const runs = [await runProbe(probe, dialer)];
  // A second try tells a lost packet from silence.
  if (runs[0]?.reason === Reason.TIMEOUT || runs[0]?.reason === Reason.STALLED)
    runs.push(await runProbe(probe, dialer));
  return create(InsideQuerySchema, {
    name,
    type,
    server,
    attempts: runs.map((run) => create(ResultSchema, { ...run })),
  });
}

/** The pod asks these servers itself, so no address is barred, not even that of a cache on its loopback. */
export function askAll(host: string, resolvConf: string, dialer: Dialer): Promise<InsideQuery[]> {
  const servers = serversOf(resolvConf);
  return Promise.all(
    candidatesOf(host, resolvConf).flatMap((name) =>
      servers.flatMap((server) => ['A', 'AAAA'].map((type) => ask(name, type, server, dialer))),
    ),
  );
}
