import { isUnder } from '../../basics/names.ts';
import type { Dns01Challenge } from '../../cluster/dns01-info.ts';
import type { Dns01View } from '../../probes/dns01-observation.ts';
import type { Chain } from '../chain.ts';
import { type Dns01Break, dns01Link } from '../dns01/link.ts';
import { providerLacksZone, reportOf } from '../dns01/report.ts';
import { caView, speaksForZone } from '../dns01/view.ts';
import { mayBeOnItsWay } from '../dns01/young.ts';
import type { Link } from '../link.ts';

/** acme-dns writes at a name of its own, whatever cert-manager asks for, and so needs a CNAME. */
const ACME_DNS = 'acmeDNS';

function notFollowed(chain: Chain, challenge: Dns01Challenge, view: Dns01View, target: string): Dns01Break | undefined {
  const { record, solver, presented } = challenge;
  if (!view.wildcard) {
    // A webhook may follow the CNAME by itself, so its record gets the usual time.
    if (solver.provider === 'webhook' && (!presented || mayBeOnItsWay(chain))) return undefined;
    return {
      summary: `cert-manager writes the TXT record at ${record}, but that name is a CNAME, so the record is sought at ${target}.`,
      fix: `Set cnameStrategy: Follow on the issuer's dns01 solver, and let the solver write ${target}. Then delete the Order, since a Challenge keeps its old settings. Or remove the CNAME.`,
    };
  }
  // A TXT record takes the place of the wildcard as soon as it is written, and a wildcard refuses no write.
  if (!presented || mayBeOnItsWay(chain)) return undefined;
  return {
    summary: `cert-manager wrote the TXT record at ${record}, but a wildcard CNAME answers for that name, so the record is sought at ${target}.`,
    fix: `Check that the solver writes to the zone ${view.firstZone} that is served, since a record there takes the place of the wildcard. If the provider gives the wildcard all the same, add a lasting TXT record at ${record}, or replace the wildcard CNAME with A records.`,
  };
}

function followedAway(
  chain: Chain,
  challenge: Dns01Challenge,
  view: Dns01View,
  target: string,
): Dns01Break | undefined {
  const { record, solver } = challenge;
  const leavesZone = view.zone ? view.zone !== view.firstZone : !isUnder(target, view.firstZone);
  // A CNAME at the name itself is a delegation that someone meant. A wildcard's is not.
  const isStuck = providerLacksZone(challenge) || (view.wildcard && reportOf(challenge) !== 'nothing');
  const isForeign = solver.zone ? !isUnder(target, solver.zone) : leavesZone && isStuck && !mayBeOnItsWay(chain);
  if (!isForeign) return undefined;
  return {
    summary: `cert-manager follows ${view.wildcard ? 'a wildcard CNAME' : 'the CNAME'} from ${record} to ${target}, and so writes the TXT record in ${view.zone ? `the zone ${view.zone}` : 'another zone'}, which is not the solver's.`,
    fix: view.wildcard
      ? `Remove cnameStrategy: Follow from the issuer's dns01 solver and delete the Order, or give ${record} a CNAME of its own into a zone that the solver can write.`
      : `Point the CNAME at ${record} into a zone that the solver can write, or give the solver that zone and its credentials.`,
  };
}

function judge(chain: Chain, challenge: Dns01Challenge): Dns01Break | undefined {
  const { record, solver, presented } = challenge;
  const seen = chain.seen.dns01;
  if (!seen) return undefined;
  const view = caView(chain, seen);
  const target = view.aliases.at(-1);
  if (view.loops) {
    return {
      summary: `The CNAMEs of ${record} form a loop, so no TXT record can be found there.`,
      fix: `Remove the CNAME to ${target}.`,
    };
  }
  if (view.servers.some(({ hasKey }) => hasKey)) return undefined;
  if (solver.provider === ACME_DNS) {
    const lacksCname = target === undefined ? view.servers.some(speaksForZone) : view.wildcard;
    return lacksCname && (presented || challenge.failed)
      ? {
          summary: `acme-dns holds the TXT record under a name of its own, but ${record} has no CNAME that leads there.`,
          fix: `Add a CNAME from ${record} to the fulldomain of the acme-dns account.`,
        }
      : undefined;
  }
  if (target === undefined) return undefined;
  return (solver.followsCnames ? followedAway : notFollowed)(chain, challenge, view, target);
}

export const acmeDns01CnameMismatch: Link = dns01Link('acme-dns01-cname-mismatch', judge);
