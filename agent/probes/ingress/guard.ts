import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { METADATA_ADDRESSES } from '../../../proto/metadata-addresses.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** `private` is every special-purpose block that is not forbidden outright. */
export type AddressClass = 'public' | 'private' | 'forbidden';

const FORBIDDEN_RANGES: readonly string[] = ['loopback', 'unspecified', 'linkLocal', 'multicast', 'broadcast'];
/** IPv4-mapped, IPv4-compatible, SIIT and NAT64. */
const IPV4_IN_LAST_BYTES: readonly string[] = ['::ffff:0:0/96', '::/96', '::ffff:0:0:0/96', '64:ff9b::/96'];

function inRange(address: Address, range: string): boolean {
  if (!ipaddr.isValidCIDR(range)) return false;
  const [base, bits] = ipaddr.parseCIDR(range);
  return base.kind() === address.kind() && address.match(base, bits);
}

/** The IPv4 addresses that a packet to this one may be translated or tunnelled to. */
function embedded(address: Address): Address[] {
  if (address.kind() === 'ipv4') return [];
  const bytes = address.toByteArray();
  const at = (...offsets: number[]): ipaddr.IPv4 => new ipaddr.IPv4(offsets.map((offset) => bytes[offset] ?? 0));
  const last = at(12, 13, 14, 15);
  if (IPV4_IN_LAST_BYTES.some((range) => inRange(address, range))) return [last];
  // 6to4, then Teredo.
  if (inRange(address, '2002::/16')) return [at(2, 3, 4, 5)];
  if (inRange(address, '2001::/32')) return [at(4, 5, 6, 7), new ipaddr.IPv4(last.octets.map((byte) => byte ^ 0xff))];
  if (!inRange(address, '64:ff9b:1::/48')) return [];
  // A local NAT64 prefix has one of four lengths (RFC 6052), and the unused places hold zeros.
  const places = [at(6, 7, 9, 10), at(7, 9, 10, 11), at(9, 10, 11, 12), last];
  const filled = places.filter((place) => place.range() !== 'unspecified');
  return filled.length > 0 ? filled : [last];
}

function isForbidden(address: Address): boolean {
  return FORBIDDEN_RANGES.includes(address.range()) || METADATA_ADDRESSES.includes(address.toString());
}

/** Anything but a plain IP literal is forbidden, as the system might read it in a way of its own. */
export function classify(text: string): AddressClass {
  if (!isIP(text) || text.includes('%') || !ipaddr.isValid(text)) return 'forbidden';
  const address = ipaddr.parse(text);
  const inner = embedded(address);
  if ([address, ...inner].some(isForbidden)) return 'forbidden';
  // DNS64 gives every IPv4-only site such an address.
  const judged = inRange(address, '64:ff9b::/96') ? inner : [address, ...inner];
  return judged.every((each) => each.range() === 'unicast') ? 'public' : 'private';
}

/** One spelling for each IP literal, so that they can be compared. */
export function canonical(text: string): string {
  return isIP(text) === 6 && ipaddr.isValid(text) ? ipaddr.process(text).toString() : text;
}

/** Each entry is a CIDR range or one address. One that is neither allows nothing. */
export function isListed(text: string, entries: readonly string[]): boolean {
  const address = ipaddr.process(text);
  return entries.some((entry) => canonical(entry) === address.toString() || inRange(address, entry));
}
