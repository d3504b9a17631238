import { isUnder } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import type { Dns01Challenge } from '../../cluster/dns01-info.ts';
import type { Dns01Observation, Dns01View } from '../../probes/dns01-observation.ts';
import type { Chain } from '../chain.ts';
import { withSerial } from '../dns01/describe.ts';
import { type Dns01Break, dns01Link } from '../dns01/link.ts';
import { providerLacksZone, reportOf } from '../dns01/report.ts';
import { caView, serversWithoutKey, speaksForZone } from '../dns01/view.ts';
import { mayBeOnItsWay } from '../dns01/young.ts';
import type { Link } from '../link.ts';
import { isPublicAddress } from '../public-ca.ts';

function refusal(chain: Chain, challenge: Dns01Challenge): Dns01Break | undefined {
  const { record, solver, reason } = challenge;
  const seen = chain.seen.dns01;
  if (seen && caView(chain, seen).servers.some(({ hasKey }) => hasKey)) return undefined;
  // The resolver gave cert-manager the name of a private zone, and the next link says so.
  if (seen?.local?.zone && seen.delegated.zone && seen.local.zone !== seen.delegated.zone) {
    if (providerLacksZone(challenge)) return undefined;
  }
  return {
    // A provider may refuse once and accept the next try.
    info: mayBeOnItsWay(chain),
    summary: `The ${solver.provider} solver could not write the TXT record ${record}: ${reason}`,
    fix: providerLacksZone(challenge)
      ? "Give the issuer's dns01 solver the account and zone that hold this name, and the right to list and change that zone."
      : "Mend what the provider names. It is most often the solver's credentials, their Secret, or their right to change the zone. cert-manager then tries again by itself.",
  };
}

function whereItWent({ solver }: Dns01Challenge, view: Dns01View, { local }: Dns01Observation): string {
  if (local !== view && local?.servers.some(({ hasKey }) => hasKey)) {
    return `The solver wrote it to the private zone ${local.zone}, which the CA cannot see. Point the solver at the public zone.`;
  }
  if (solver.zone && solver.zone !== view.zone) {
    const how = isUnder(view.zone, solver.zone) ? 'is delegated away from it' : 'is another';
    return `The solver writes to the zone ${solver.zone}, but the record belongs in ${view.zone}, which ${how}. Point the solver there.`;
  }
  return `Check that the solver writes to the copy of ${view.zone} that these servers publish, and not to another account, view or provider, and that nothing else removes the record. Then delete the Challenge, so that it is written again.`;
}

function judge(chain: Chain, challenge: Dns01Challenge): Dns01Break | undefined {
  if (reportOf(challenge) === 'refused') return refusal(chain, challenge);
  const seen = chain.seen.dns01;
  if (!seen || !challenge.presented || mayBeOnItsWay(chain)) return undefined;
  const view = caView(chain, seen);
  const without = serversWithoutKey(view);
  // With the public servers out of reach, a private zone that lacks the record says nothing of them.
  const isPrivate = chain.publicCa && view === seen.local && !without.some(({ address }) => isPublicAddress(address));
  if (without.length === 0 || isPrivate) return undefined;
  const name = view.aliases.at(-1) ?? challenge.record;
  const having = view.servers.filter(({ hasKey }) => hasKey);
  if (having.length === 0) {
    const old = without.some(({ values }) => values > 0) ? ' They hold only other values.' : '';
    return {
      summary: `cert-manager wrote the TXT record ${name}, but it is absent from the servers of ${view.zone}: ${list(without.map(withSerial))}.${old}`,
      fix: whereItWent(challenge, view, seen),
    };
  }
  return {
    summary: `The TXT record ${name} is absent from ${list(without.map(withSerial))}, though it is on ${list(having.map(withSerial))}.`,
    fix: without.some(speaksForZone)
      ? `Repair the zone transfers of ${view.zone} to the servers that lack it, or take them out of its NS records. cert-manager waits for every one.`
      : `Make those servers serve ${view.zone}, or take them out of its NS records. cert-manager waits for every one.`,
  };
}

export const acmeDns01RecordMissing: Link = dns01Link('acme-dns01-record-missing', judge);
