// What can be told of a DNS-01 record with no cluster, and so with no key and no solver.
import { list } from '../../basics/words.ts';
import type { Chain } from '../chain.ts';
import type { Break } from '../link.ts';
import { dns01Lines, withSerial } from './describe.ts';
import { recordNameOf } from './record.ts';
import { speaksForZone } from './view.ts';

type Told = Omit<Break, 'evidence'> & { code: string };

function judge({ host, seen: { dns01: seen } }: Chain): Told | undefined {
  if (!seen) return undefined;
  const record = recordNameOf(host.name);
  const { aliases, loops, wildcard, servers, zone } = seen.delegated;
  if (loops) {
    return {
      code: 'acme-dns01-cname-mismatch',
      summary: `The CNAMEs of ${record} form a loop, so no TXT record can be found there.`,
      fix: `Remove the CNAME to ${aliases.at(-1)}.`,
    };
  }
  const speaking = servers.filter(speaksForZone);
  const behind = speaking.filter(({ values }) => speaking.some((other) => other.values > 0 && values === 0));
  if (behind.length > 0) {
    return {
      code: 'acme-dns01-record-missing',
      summary: `Only some servers of ${zone} have a TXT record for ${record}. It is absent from ${list(behind.map(withSerial))}.`,
      fix: 'If the record changed in the last few minutes, check again. Otherwise repair the zone transfers to those servers.',
    };
  }
  if (aliases.length > 0) {
    return {
      code: 'acme-dns01-cname-mismatch',
      info: true,
      summary: `${record} is a CNAME${wildcard ? ', by a wildcard record,' : ''} so a CA looks for its TXT record at ${aliases.at(-1)}.`,
      fix: wildcard
        ? 'If you use DNS-01, leave cnameStrategy unset, so that the TXT record takes the place of the wildcard.'
        : `If you use DNS-01, the solver needs cnameStrategy: Follow and the right to write ${aliases.at(-1)}.`,
    };
  }
  if (speaking.length === 0 || !seen.local?.servers.some(speaksForZone)) return undefined;
  return {
    code: 'acme-dns01-check-blocked',
    info: true,
    summary: `This machine's resolver has its own zone ${seen.local.zone}, which would hide a public TXT record at ${record}.`,
    fix: 'If cert-manager uses the same resolver for DNS-01, give it --dns01-recursive-nameservers and --dns01-recursive-nameservers-only.',
  };
}

export function inspectWithoutKey(chain: Chain): (Break & { code: string }) | undefined {
  const told = judge(chain);
  return told && { ...told, evidence: dns01Lines(chain) };
}
