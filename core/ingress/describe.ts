// The lines of evidence that host findings share.

import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { HostInfo, ObjectRef } from '../cluster/host-info.ts';
import { isFromHere } from '../cluster/origin.ts';
import { RCODE } from '../probes/answer.ts';
import type { Fetch, Hop, HostLookup } from '../probes/observation.ts';
import { type Attempt, type Chain, isDefinite, ownAddressThatPasses } from './chain.ts';
import { describeSilence, PRIVATE_CA, SELF_CHECK, type Validation } from './validation.ts';

const RCODES: Record<number, string> = {
  [RCODE.servfail]: 'SERVFAIL',
  [RCODE.nxdomain]: 'NXDOMAIN',
  [RCODE.refused]: 'REFUSED',
};

export const BACKEND_OVER_TLS =
  'Have the controller speak TLS to the backend: annotate the Ingress with nginx.ingress.kubernetes.io/backend-protocol=HTTPS, or for Traefik the Service with traefik.ingress.kubernetes.io/service.serversscheme=https.';

export function objectsOf({ sources, acme, certificate }: HostInfo): ObjectRef[] {
  return distinct([...sources, certificate ?? acme?.certificate, acme?.challenge, acme?.dns01]).map(
    ({ kind, apiVersion, namespace, name, uid }) => ({
      kind,
      apiVersion,
      namespace,
      name,
      uid,
    }),
  );
}

export function nameObject({ kind, namespace, name }: ObjectRef): string {
  return `${kind} ${namespace}/${name}`;
}

export function describeRcode(rcode: number): string {
  return RCODES[rcode] ?? `rcode ${rcode}`;
}

export function describeLookup(lookup: HostLookup): string {
  if (lookup.ending !== 'answered') return `no answer (${lookup.detail || lookup.ending || 'not asked'})`;
  const alias = lookup.alias ? `an alias of ${lookup.alias}, ` : '';
  if (lookup.addresses.length > 0) return alias + list(lookup.addresses);
  const zone = lookup.soaServer ? `, from zone ${lookup.soaZone || '.'}` : '';
  return `${alias}${lookup.rcode === RCODE.noError ? 'no address' : describeRcode(lookup.rcode)}${zone}`;
}

export function lookupLines({ host, probe, seen }: Chain): string[] {
  const { authority, pod, others } = seen;
  const searched = pod && pod.name !== '' && pod.name !== host.name ? `, as ${pod.name} by the search list` : '';
  const here = isFromHere(probe);
  return distinct([
    isDefinite(authority)
      ? `at its authority ${authority.server}: ${describeLookup(authority)}`
      : `its authority could not be checked${authority ? `: ${describeLookup(authority)}` : ''}`,
    pod
      ? `${here ? `at the nameserver ${pod.server}` : 'as a pod resolves it'}: ${describeLookup(pod)}${searched}`
      : `the ${here ? 'nameserver' : "pods' resolver"} was not asked, so that it does not cache the denial`,
    here && !pod?.addresses.length && probe.searchNames.length > 0
      ? `no address by the search list: ${list(probe.searchNames)}`
      : undefined,
    ...others.map((lookup, index) => {
      const role = probe.others[index]?.role;
      const agrees = role === 'replica' && (!isDefinite(lookup) || lookup.addresses.join() === pod?.addresses.join());
      return agrees
        ? undefined
        : `at ${role === 'public' ? 'public resolver' : 'DNS replica'} ${lookup.server}: ${describeLookup(lookup)}`;
    }),
  ]);
}

function describeHop(hop: Hop): string {
  return hop.ending === 'answered' ? `${hop.status}${hop.location ? ` to ${hop.location}` : ''}` : describeSilence(hop);
}

export const hopLine = (hop: Hop): string => `GET ${hop.url} at ${hop.address}: ${describeHop(hop)}`;

export function hopLines({ hops, address }: Fetch): string[] {
  return hops.length === 0 ? [`${address} was not dialled`] : hops.map(hopLine);
}

function repeatLine(whose: string, repeat: Fetch | undefined): string | undefined {
  const last = repeat?.hops.at(-1);
  return last && `with ${whose} user agent, the request ends in: ${describeHop(last)}`;
}

function describeValidation(validation: Validation): string {
  if (validation.result === 'passes') return 'would get the key';
  return `${validation.result === 'unknown' ? 'cannot be told' : 'would fail'}: the request ${validation.why}`;
}

/** Every hop, and the two verdicts where they differ. */
export function attemptLines(chain: Chain, { fetch, selfCheck, ca }: Attempt): string[] {
  const own = ownAddressThatPasses(chain);
  const differ = chain.live && selfCheck.result !== ca.result;
  return distinct([
    ...hopLines(fetch),
    repeatLine("cert-manager's", fetch.asSelfCheck),
    repeatLine("the CA's", fetch.asCa),
    differ ? `${SELF_CHECK.name} ${describeValidation(selfCheck)}` : undefined,
    differ ? `${PRIVATE_CA.name} ${describeValidation(ca)}` : undefined,
    own && `the ingress's own address ${own} ${chain.live ? 'gives the key' : 'answers'}`,
    chain.host.acme?.challenge
      ? undefined
      : `${isFromHere(chain.probe) ? '' : 'there is no live Challenge, so '}the token is invented`,
  ]);
}

/** The objects involved, and what cert-manager and the CA said. */
export function contextLines(host: HostInfo): string[] {
  const { challenge, caError } = host.acme ?? {};
  const objects = objectsOf(host);
  return distinct([
    objects.length > 0 ? `objects: ${list(objects.map(nameObject), 8)}` : undefined,
    challenge?.reason && `cert-manager says: ${challenge.reason}`,
    caError && `the CA said: ${caError}`,
  ]);
}

export function sourceOf({ host }: Chain): string {
  return host.sources[0] ? nameObject(host.sources[0]) : 'its ingress';
}
