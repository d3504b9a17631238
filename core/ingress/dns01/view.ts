// What the replay of the DNS-01 check shows.
import { RCODE } from '../../probes/answer.ts';
import type { Dns01Observation, Dns01View, TxtAnswer } from '../../probes/dns01-observation.ts';
import type { Chain } from '../chain.ts';

export function isConclusive({ ending, rcode }: TxtAnswer): boolean {
  return ending === 'answered' && (rcode === RCODE.noError || rcode === RCODE.nxdomain);
}

export function speaksForZone(answer: TxtAnswer): boolean {
  return isConclusive(answer) && answer.authoritative;
}

/** Every server gives the key, which is what cert-manager waits for. */
export function isComplete({ servers }: Dns01View): boolean {
  return servers.length > 0 && servers.every(({ hasKey }) => hasKey);
}

/** Those that answer without the key. Where none speaks for the zone, a middlebox may be answering for them all. */
export function serversWithoutKey({ servers }: Dns01View): TxtAnswer[] {
  return servers.some(speaksForZone) ? servers.filter(({ ending, hasKey }) => ending === 'answered' && !hasKey) : [];
}

function showsAnything({ servers, aliases }: Dns01View): boolean {
  return aliases.length > 0 || servers.some(speaksForZone);
}

/** The zone as cert-manager finds it, unless it is told to use other resolvers. */
export function selfCheckView({ delegated, local }: Dns01Observation): Dns01View {
  return local ?? delegated;
}

/** Where the record has to be. A private CA may well see the private zone, so a key in either view will do for it. */
export function caView({ publicCa }: Chain, { delegated, local }: Dns01Observation): Dns01View {
  if (!local || !showsAnything(local)) return delegated;
  if (!showsAnything(delegated)) return local;
  return publicCa || delegated.servers.some(({ hasKey }) => hasKey) ? delegated : local;
}

/** The record is wherever the CA and cert-manager look, so a report that it has not propagated is out of date. */
export function dns01Passes(chain: Chain): boolean {
  const seen = chain.seen.dns01;
  if (!seen || !isComplete(caView(chain, seen)) || !isComplete(selfCheckView(seen))) return false;
  return seen.cached?.hasKey !== false;
}
