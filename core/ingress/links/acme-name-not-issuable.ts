import { isUnder } from '../../basics/names.ts';
import { list } from '../../basics/words.ts';
import { RCODE } from '../../probes/answer.ts';
import { type Chain, isDefinite } from '../chain.ts';
import { describeRcode, lookupLines } from '../describe.ts';
import type { Link } from '../link.ts';
import { caaForbids, isPublicAddress, nameFlaw, type PublicCa, registryOf } from '../public-ca.ts';

interface Refusal {
  why: string;
  evidence?: string[];
  fix: string;
}

/** The closest name with records decides, and an error on the way there ends it. */
function caaRefusal({ seen }: Chain, ca: PublicCa): Refusal | undefined {
  for (const { name, ending, rcode, records, fromAuthority } of seen.caa) {
    const failed = rcode !== RCODE.noError && rcode !== RCODE.nxdomain;
    // Our own way to the records may be at fault, where the CA's is not.
    if (ending !== 'answered' || (failed && !fromAuthority)) return undefined;
    if (failed) {
      return {
        why: `the CAA records of ${name} cannot be read`,
        evidence: [`CAA of ${name} at its authority: ${describeRcode(rcode)}`],
        fix: `Make the name servers of ${name} answer CAA queries; an empty answer is enough.`,
      };
    }
    if (records.length === 0) continue;
    if (!caaForbids(records, ca)) return undefined;
    return {
      why: `the CAA records of ${name} forbid it`,
      evidence: records.slice(0, 8).map((record) => `CAA of ${name}: ${record}`),
      fix: `Add the record: ${name}. CAA 0 issue "${ca.caaIdentities[0]}", or use a CA that the records allow.`,
    };
  }
  return undefined;
}

/** The agent follows an alias into another domain through the pods' resolver, which may have a private view of it. */
function publicAddressesOf({ host, probe, seen, outside }: Chain): string[] {
  const leavesDomain = outside?.alias && !isUnder(outside.alias, registryOf(host.name)?.domain ?? host.name);
  const answer = leavesDomain
    ? seen.others.find((lookup, index) => probe.others[index]?.role === 'public' && isDefinite(lookup))
    : outside;
  return answer?.addresses ?? [];
}

function refusalOf(chain: Chain, ca: PublicCa): Refusal | undefined {
  const { host, seenFromOutside } = chain;
  const flaw = nameFlaw(host.name);
  if (flaw) return { why: flaw, fix: 'Use a name under a registered public domain, or a private CA.' };
  if (!seenFromOutside) return undefined;
  if (host.name.startsWith('*.')) {
    return {
      why: 'a wildcard cannot be proved over HTTP-01',
      fix: 'Give the issuer a DNS-01 solver, or list the hosts one by one.',
    };
  }
  const addresses = publicAddressesOf(chain);
  if (addresses.length > 0 && !addresses.some(isPublicAddress)) {
    return {
      why: `it resolves only to reserved addresses (${list(addresses)})`,
      evidence: lookupLines(chain),
      fix: 'Publish an address that the internet can reach, or switch to DNS-01 or a private CA.',
    };
  }
  return caaRefusal(chain, ca);
}

export const acmeNameNotIssuable: Link = {
  code: 'acme-name-not-issuable',
  needsNoLookup: true,
  inspect(chain) {
    const { publicCa, host } = chain;
    const refusal = publicCa && refusalOf(chain, publicCa);
    return (
      refusal && {
        summary: `${publicCa.name} will not issue a certificate for ${host.name}: ${refusal.why}.`,
        evidence: [`the issuer is a public CA: ${host.acme?.server}`, ...(refusal.evidence ?? [])],
        fix: refusal.fix,
      }
    );
  },
};
