// The rules of public CAs, as Let's Encrypt applies them. None of this holds for a private one.
import ipaddr from 'ipaddr.js';
import { parse } from 'tldts';
import { isUnder } from '../basics/names.ts';
import type { HostInfo } from '../cluster/host-info.ts';

export interface PublicCa {
  name: string;
  /** Where its ACME servers live. */
  domains: string[];
  /** What a CAA record must name to allow it. */
  caaIdentities: string[];
}

const SECTIGO = ['sectigo.com', 'comodo.com', 'comodoca.com', 'usertrust.com', 'trust-provider.com'];

const PUBLIC_CAS: PublicCa[] = [
  { name: "Let's Encrypt", domains: ['letsencrypt.org'], caaIdentities: ['letsencrypt.org'] },
  { name: 'ZeroSSL', domains: ['zerossl.com'], caaIdentities: [...SECTIGO, 'zerossl.com'] },
  { name: 'Google Trust Services', domains: ['pki.goog'], caaIdentities: ['pki.goog'] },
  { name: 'Buypass', domains: ['buypass.com', 'buypass.no'], caaIdentities: ['buypass.com', 'buypass.no'] },
  { name: 'SSL.com', domains: ['ssl.com'], caaIdentities: ['ssl.com'] },
];

const MAX_LABELS = 10;

/** A server that is not on the list counts as private: a rule that may not apply must raise no alarm. */
export function publicCaOf({ acme }: HostInfo): PublicCa | undefined {
  const server = URL.canParse(acme?.server ?? '') ? new URL(acme?.server ?? '').hostname : '';
  return PUBLIC_CAS.find(({ domains }) => domains.some((domain) => isUnder(server, domain)));
}

/** By the ICANN section of the public suffix list. Undefined for a name outside it. */
export function registryOf(name: string): { suffix: string; domain?: string } | undefined {
  const { isIcann, publicSuffix, domain } = parse(name.replace(/^\*\./, ''), { extractHostname: false });
  return isIcann && publicSuffix ? { suffix: publicSuffix, domain: domain ?? undefined } : undefined;
}

export function isPublicAddress(address: string): boolean {
  return ipaddr.isValid(address) && ipaddr.parse(address).range() === 'unicast';
}

/** Why a public CA would refuse the name itself. */
export function nameFlaw(name: string): string | undefined {
  const registry = registryOf(name);
  const labels = name.split('.');
  if (!registry) return `.${labels.at(-1)} is not a public suffix`;
  if (!registry.domain) return 'it is itself a public suffix';
  if (labels.length > MAX_LABELS) return `it has over ${MAX_LABELS} labels`;
  const odd = labels.find((label) => /_|^-|-$|^(?!xn)..--/.test(label));
  return odd && `its label ${odd} is not allowed in a certificate`;
}

function permits(value: string, ca: PublicCa): boolean {
  const [issuer = '', ...parameters] = value.split(';').map((part) => part.trim().toLowerCase());
  const methods = parameters.find((each) => /^validationmethods\s*=/.test(each))?.split(/\s*[=,]\s*/);
  return ca.caaIdentities.includes(issuer) && (!methods || methods.includes('http-01'));
}

const KNOWN_TAGS = ['issue', 'issuewild', 'iodef', 'issuemail', 'issuevmc', 'contactemail', 'contactphone'];

/** Whether one name's CAA records keep this CA from issuing over HTTP-01. The account is not known, so not compared. */
export function caaForbids(records: string[], ca: PublicCa): boolean {
  const parsed = records.map((record) => {
    const [, flags = '0', tag = '', value = ''] = /^(\d+) (\S+) ?(.*)$/s.exec(record) ?? [];
    return { critical: (Number(flags) & 0b1000_0001) !== 0, tag: tag.toLowerCase(), value };
  });
  if (parsed.some(({ critical, tag }) => critical && !KNOWN_TAGS.includes(tag))) return true;
  const issue = parsed.filter(({ tag }) => tag === 'issue');
  return issue.length > 0 && !issue.some(({ value }) => permits(value, ca));
}
