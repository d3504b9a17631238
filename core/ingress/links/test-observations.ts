// Builds hosts and observations for tests. By default all is well.

import type { AcmeInfo, ChallengeInfo, HostInfo, HostSource } from '../../cluster/host-info.ts';
import { RCODE } from '../../probes/answer.ts';
import type { Fetch, Hop, HostLookup, HostObservation, Page } from '../../probes/observation.ts';
import type { HostProbe } from '../../probes/probe.ts';
import { type Inspection, inspect } from './inspect.ts';

export const NAME = 'www.example.com';
export const PATH = '/.well-known/acme-challenge/token';
export const OWN = '11.0.0.1';
export const LETS_ENCRYPT = 'https://acme-v02.api.letsencrypt.org/directory';
export const PRIVATE_SERVER = 'https://ca.corp.internal/directory';

const OBJECT = { apiVersion: 'v1', namespace: 'shop', name: 'web', uid: 'uid' };

export function ingress(more: Partial<HostSource> = {}): HostSource {
  return { ...OBJECT, kind: 'Ingress', addresses: [OWN], targets: [], warnings: [], ...more };
}

export function issuing(more: Partial<ChallengeInfo> = {}, server: string = LETS_ENCRYPT): AcmeInfo {
  const challenge = { ...OBJECT, kind: 'Challenge', token: 'token', key: 'key', presented: true, ...more };
  return { server, method: 'HTTP-01', challenge };
}

export function found(...addresses: string[]): HostLookup {
  const soa = { soaZone: 'example.com', soaServer: 'ns.example.com' };
  return {
    server: '11.0.0.53',
    name: NAME,
    ending: 'answered',
    detail: '',
    rcode: RCODE.noError,
    addresses,
    alias: '',
    ttl: 300,
    ...soa,
  };
}

export function denied(more: Partial<HostLookup> = {}): HostLookup {
  return { ...found(), rcode: RCODE.nxdomain, ...more };
}

/** Each hop asks for the location of the one before. */
export function fetched(address: string, steps: Partial<Hop>[], more: Partial<Fetch> = {}): Fetch {
  const hops = steps.map(
    (step, index): Hop => ({
      ...{ url: steps[index - 1]?.location ?? `http://${NAME}${PATH}`, address, ending: 'answered', detail: '' },
      ...{ connected: true, status: 200, location: '', body: 'other', bodyBytes: 87, loginForm: false },
      ...step,
    }),
  );
  const end = hops.at(-1)?.ending === 'answered' ? 'response' : 'no-response';
  return { address, hops, end, port443: 'answered', worksWithProxyLine: false, ...more };
}

/** The default backend answers an unknown host with a 404 of `defaultBytes`. */
export function page(path: string, status: number, bodyBytes = 146, defaultBytes = 146): Page {
  const { hops } = fetched(OWN, [{ url: `http://${NAME}${path}`, status, bodyBytes }]);
  return { hops, unknownHost: fetched(OWN, [{ status: 404, bodyBytes: defaultBytes }]).hops[0] };
}

export interface Staging extends Partial<HostObservation> {
  host?: Partial<HostInfo>;
  probe?: Partial<HostProbe>;
}

export function observation({ host, probe, ...seen }: Staging = {}): HostObservation {
  const fetches = [fetched(OWN, [{ body: 'exact' }])];
  return { pod: found(OWN), authority: found(OWN), others: [], caa: [], ownAddresses: [OWN], fetches, ...seen };
}

export function inspectStaged(staging: Staging): Inspection {
  const probe: HostProbe = {
    ...{ kind: 'host', id: 'id', node: 'n1', network: 'pod', searchNames: [], allowedRanges: [], stepTimeoutMs: 2000 },
    host: { name: NAME, namespace: 'shop', sources: [ingress()], changedAt: 0, ...staging.host },
    server: { role: 'nameserver', address: '10.96.0.10', port: 53 },
    others: (staging.others ?? []).map(({ server }) => ({ role: 'public', address: server, port: 53 })),
    cachePolicy: 'always',
    fetches: true,
    families: ['A'],
    ...staging.probe,
  };
  return inspect(probe, observation(staging));
}
