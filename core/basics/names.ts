import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';

export function isUnder(name: string, zone: string): boolean {
  return name === zone || name.endsWith(`.${zone}`);
}

/** Whether it can be put in a query. Underscores pass, as resolvers let them. */
export function isDnsName(name: string): boolean {
  return name.length <= 253 && /^[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*$/.test(name);
}

export function isIpAddress(text: string): boolean {
  // The library throws and catches to refuse a name, which is slow, and a plan asks this of every node's name.
  return text.includes(':')
    ? ipaddr.IPv6.isValid(text)
    : /^[\d.]+$/.test(text) && ipaddr.IPv4.isValidFourPartDecimal(text);
}

export function addressType(address: string): 'A' | 'AAAA' {
  return address.includes(':') ? 'AAAA' : 'A';
}

export type Family = 'IPv4' | 'IPv6';

export function familyOf(address: string): Family {
  return address.includes(':') ? 'IPv6' : 'IPv4';
}

export function isLinkLocal(address: string): boolean {
  return isIpAddress(address) && ipaddr.process(address).range() === 'linkLocal';
}

/** False also where either is not valid. */
export function isInRange(address: string, cidr: string): boolean {
  if (!isIpAddress(address) || familyOf(address) !== familyOf(cidr)) return false;
  // Left to guess the family, the library first throws an error for each IPv4 range, which is slow.
  const family = ipaddr[familyOf(cidr)];
  return family.isValidCIDR(cidr) && family.parse(address).match(family.parseCIDR(cidr));
}

export function isLoopback(address: string): boolean {
  // Parsing is slow, and each report asks this of every ingress host.
  if (!address.includes(':') && !address.startsWith('127.')) return false;
  return isIpAddress(address) && ipaddr.process(address).range() === 'loopback';
}

/** A name as people type it, in any case or script and with or without its final dot. Undefined if it is none. */
export function normalizeName(text: string, allowWildcard = false): string | undefined {
  const typed = text.trim().toLowerCase().replace(/\.$/, '');
  if (allowWildcard && typed.startsWith('*.')) return normalizeName(typed.slice(2))?.replace(/^/, '*.');
  // The URL parser would take these as the end of the name, and drop the rest.
  const name = isDnsName(typed) || /[/:?#@\\%\s]/.test(typed) ? typed : domainToASCII(typed).replace(/\.$/, '');
  return isDnsName(name) ? name : undefined;
}
