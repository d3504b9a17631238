import { list } from '../../basics/words.ts';
import type { Dns01Challenge } from '../../cluster/dns01-info.ts';
import type { Dns01Observation, TxtAnswer } from '../../probes/dns01-observation.ts';
import { cacheTime } from '../cache-time.ts';
import type { Chain } from '../chain.ts';
import { describeAnswer, nameServer } from '../dns01/describe.ts';
import { type Dns01Break, dns01Link } from '../dns01/link.ts';
import { providerLacksZone, reportOf } from '../dns01/report.ts';
import { isComplete, isConclusive, selfCheckView, serversWithoutKey, speaksForZone } from '../dns01/view.ts';
import { mayBeOnItsWay } from '../dns01/young.ts';
import type { Link } from '../link.ts';

const ONLY = '--dns01-recursive-nameservers-only';
const OTHER_RESOLVERS = `--dns01-recursive-nameservers=1.1.1.1:53,8.8.8.8:53 (or other resolvers that see the public zone) and ${ONLY}`;
const USE_OTHER_RESOLVERS = `Start cert-manager's controller with ${OTHER_RESOLVERS}.`;

function outOfReach({ record }: Dns01Challenge, seen: Dns01Observation): Dns01Break | undefined {
  const { zone, servers, failure } = selfCheckView(seen);
  if (failure) {
    return {
      summary: `cert-manager cannot find the zone of ${record} through the pods' resolver: ${failure}.`,
      fix: `Make the resolver answer SOA and NS queries for that zone, or start cert-manager's controller with ${OTHER_RESOLVERS}.`,
    };
  }
  const silent = servers.filter((answer) => !speaksForZone(answer));
  if (silent.length === 0) return undefined;
  return {
    summary: `cert-manager cannot check the TXT record ${record}: it asks every server of ${zone} directly, and pods get no usable answer from ${list(silent.map(nameServer))}.`,
    fix:
      silent.length < servers.length
        ? `Repair those servers or take them out of the zone's NS records, or start cert-manager's controller with ${ONLY}.`
        : `Start cert-manager's controller with ${ONLY}, so that it asks only its resolvers, or let it reach those servers on port 53 over UDP and TCP.`,
  };
}

function otherZone(challenge: Dns01Challenge, { delegated, local }: Dns01Observation): Dns01Break | undefined {
  if (!local || local.failure || isComplete(local)) return undefined;
  // A cloud's private zone often lists servers that refuse every query, so reaching the public ones is proof enough.
  const differs = delegated.servers.some(speaksForZone) || serversWithoutKey(local).length > 0;
  if (!differs) return undefined;
  const zone = local.zone || local.firstZone;
  const servers = local.servers.length > 0 ? `, served by ${list(local.servers.map(nameServer))}` : '';
  const publicly = delegated.servers.length > 0 ? ` in place of ${list(delegated.servers.map(nameServer))}` : '';
  const what = challenge.presented ? 'see' : 'write';
  return {
    summary: `cert-manager cannot ${what} the TXT record ${challenge.record}: when it looks for the zone, the pods' resolver gives it a private ${zone}${servers}${publicly}.`,
    fix: USE_OTHER_RESOLVERS,
  };
}

function staleCache({ record }: Dns01Challenge, cached: TxtAnswer): Dns01Break {
  const summary = `Every server of its zone has the TXT record ${record}, but the pods' resolver gives cert-manager ${describeAnswer(cached, true)}`;
  if (!isConclusive(cached) || cached.ttl === 0) return { summary: `${summary}.`, fix: USE_OTHER_RESOLVERS };
  const cachedForMs = cached.ttl * 1000;
  const left = cacheTime(cachedForMs / 1000);
  return {
    cachedForMs,
    summary: `${summary} from its cache, for up to ${left} more.`,
    fix: `Wait ${left}, or flush the caches of cluster DNS and its upstream. To avoid it, lower the denial TTL in the zone's SOA, and ${cached.alias ? 'give cert-manager other resolvers with --dns01-recursive-nameservers' : `drop ${ONLY} if cert-manager can reach the zone's servers`}.`,
  };
}

/** cert-manager may be told to use other resolvers, so nothing here is a fault until it says that its check fails. */
function judge(chain: Chain, challenge: Dns01Challenge): Dns01Break | undefined {
  const seen = chain.seen.dns01;
  const report = reportOf(challenge);
  // A solver with resolvers of its own asks neither the pods' resolver nor the zone's servers.
  if (!seen || report === 'nothing' || challenge.solver.resolvers.length > 0 || mayBeOnItsWay(chain)) return undefined;
  if (report === 'refused') return providerLacksZone(challenge) ? otherZone(challenge, seen) : undefined;
  const isCut = report === 'query-failed' || (Boolean(seen.local?.failure) && isComplete(seen.delegated));
  const hidden = otherZone(challenge, seen) ?? (isCut ? outOfReach(challenge, seen) : undefined);
  const { cached } = seen;
  // One lost query of ours is no sign that cert-manager gets a wrong answer.
  const hides = cached && !cached.hasKey && (isConclusive(cached) || report === 'query-failed');
  return hidden ?? (hides ? staleCache(challenge, cached) : undefined);
}

export const acmeDns01CheckBlocked: Link = dns01Link('acme-dns01-check-blocked', judge);
