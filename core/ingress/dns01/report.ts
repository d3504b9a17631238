// What a Challenge's reason says. cert-manager's flags cannot be read, so this is what shows how its check fares.
import type { Dns01Challenge } from '../../cluster/dns01-info.ts';

const SELF_CHECK = /challenge propagation|not yet propagated/i;
const NOT_FOUND = /not yet propagated/i;
/** Finding the zone is also the first step of writing the record. */
const ZONE_LOOKUP = /querying the SOA record|find the (SOA record|start of authority)|unexpected response code/i;
const NOT_THE_PROVIDER = /CAA self-check|issuer.*not found|cleaning up challenge|accepting (challenge|authorization)/i;
const UNKNOWN_ZONE =
  /NOTAUTH|NOTZONE|replied: REFUSED|\bno (\w+ ){0,3}(zones?|domains?)\b|(zone|domain)[^:]* not found|(not|n't|unable to|failed to) (find|determine)[^:]*(zone|domain)/i;

export type Report =
  /** It has nothing to say: it waits its turn, has passed its check or skips it. */
  | 'nothing'
  /** Its check got answers, and the key was not among them. */
  | 'not-found'
  /** One of its queries failed. */
  | 'query-failed'
  /** The provider would not write the record. */
  | 'refused';

export function reportOf({ reason = '', presented, failed }: Dns01Challenge): Report {
  if (failed || reason === '') return 'nothing';
  if (SELF_CHECK.test(reason)) return NOT_FOUND.test(reason) ? 'not-found' : 'query-failed';
  if (presented || NOT_THE_PROVIDER.test(reason)) return 'nothing';
  return ZONE_LOOKUP.test(reason) ? 'query-failed' : 'refused';
}

/** The provider was asked to write in a zone that it does not hold. */
export function providerLacksZone(challenge: Dns01Challenge): boolean {
  return reportOf(challenge) === 'refused' && UNKNOWN_ZONE.test(challenge.reason ?? '');
}
