// The lookups of an ingress host's probe, as the agent makes them. The host itself is healthy, and nothing else answers.

import { fetched, found, observation } from '../../core/ingress/links/test-observations.ts';
import { RCODE } from '../../core/probes/answer.ts';
import type { HostLookup, HttpsVisit } from '../../core/probes/observation.ts';
import type { HostProbe } from '../../core/probes/probe.ts';
import { INGRESS_ADDRESS } from './cluster.ts';
import { query } from './dns.ts';
import type { Place } from './fault.ts';
import type { Network } from './network.ts';
import type { Result } from './result.ts';

/** What every host's walk begins with, and so all that a cache can spare the upstream. */
export const ZONE_NAMES = ['com', 'a.gtld-servers.net', 'b.gtld-servers.net', 'c.gtld-servers.net'];
const ZONE_KEPT_MS = 60_000;
const AUTHORITY = '11.0.0.53';

const DAY_MS = 86_400_000;

/** An address that answers over HTTPS, with a certificate of 90 days for the name. */
export function servedAt(address: string, name: string, now: number, daysLeft = 80): HttpsVisit {
  const notAfter = now + daysLeft * DAY_MS;
  const certificate = {
    ...{ subject: `CN=${name}`, issuer: 'CN=Model CA', serial: '01', names: [name], nameCount: 1, coversName: true },
    ...{ notBefore: notAfter - 90 * DAY_MS, notAfter },
  };
  const ending = 'answered';
  return { address, ending, tls: { ending, certificate }, http: { ending, status: 200 } };
}

const zoneKnownUntil = new WeakMap<object, number>();

export function runHost(network: Network, from: Place, probe: HostProbe): Result {
  const { host, server, searchNames, others, cachePolicy } = probe;
  const ask = (name: string, type: string, address = server.address) =>
    query(network, from, address, { name, type, transport: 'udp' }).reply;

  function lookUp(name: string, address = server.address): HostLookup {
    const reply = ask(name, 'A', address);
    ask(name, 'AAAA', address);
    const lookup = { ...found(...(Array.isArray(reply) ? reply : [])), name, server: address };
    if (reply === 'silence') return { ...lookup, ending: 'timeout' };
    if (reply === 'port-closed') return { ...lookup, ending: 'refused' };
    return { ...lookup, rcode: Array.isArray(reply) ? RCODE.noError : RCODE[reply] };
  }

  function askAuthority(): HostLookup {
    const now = network.cluster.clock.now();
    const agent = network.cluster.agents.get(`${from.node}/pod`) ?? from;
    const send = (): void => {
      for (const fault of network.faults) fault.sent?.(from, AUTHORITY);
    };
    if (now >= (zoneKnownUntil.get(agent) ?? 0)) {
      const [top = '', ...servers] = ZONE_NAMES;
      if (ask(top, 'NS') === 'silence') return { ...found(), ending: 'timeout' };
      for (const name of servers) lookUp(name);
      zoneKnownUntil.set(agent, now + ZONE_KEPT_MS);
    }
    // The referral, as if each host had a domain of its own, then A and AAAA.
    for (let step = 0; step < 3; step++) send();
    return found(INGRESS_ADDRESS);
  }

  const authority = probe.skipsAuthority ? undefined : askAuthority();
  const mayAsk = cachePolicy !== 'if-known' || authority?.ending === 'answered';
  const searched = mayAsk ? searchNames.map((name) => lookUp(name)) : [];
  const itself = mayAsk ? lookUp(host.name) : undefined;
  const misled = searched.find(({ addresses }) => addresses.length > 0);
  const strays = (misled?.addresses ?? []).map((address) =>
    fetched(address, [{ ending: 'timeout', connected: false }], { port443: 'timeout' }),
  );
  const seen = observation({
    at: network.cluster.clock.now(),
    authority,
    pod: misled ?? itself,
    others: mayAsk ? others.map(({ address }) => lookUp(host.name, address)) : [],
    ownAddresses: [INGRESS_ADDRESS],
    fetches: [fetched(INGRESS_ADDRESS, [{ status: 404 }]), ...strays],
    https: [servedAt(INGRESS_ADDRESS, host.name, network.cluster.clock.now())],
  });
  return { ending: 'answered', host: seen };
}
