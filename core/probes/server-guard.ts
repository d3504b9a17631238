// A pod's dnsConfig is a tenant's input, and must not turn an agent against its own node.
import ipaddr from 'ipaddr.js';
import { METADATA_ADDRESSES } from '../../proto/metadata-addresses.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const LOCAL_RANGES: readonly string[] = ['loopback', 'unspecified', 'multicast', 'broadcast'];
/** IPv6 ranges that are translated or tunnelled to an IPv4 address, which could be any of the above. */
const CARRIES_IPV4 = ['::/96', '::ffff:0:0:0/96', '64:ff9b::/96', '64:ff9b:1::/48', '2002::/16', '2001::/32'].map(
  (range) => ipaddr.IPv6.parseCIDR(range),
);

const parse = (text: string): Address | undefined => (ipaddr.isValid(text) ? ipaddr.process(text) : undefined);

/**
 * Why a server may not be asked, if so. `own` are the nameservers that the kubelet gave this node's agents:
 * a node-local cache is link-local, and some clouds serve DNS at their metadata address.
 */
export function refusalOf(server: string, own: string[]): string | undefined {
  const address = parse(server);
  if (!address) return 'it is no plain IP address';
  if (LOCAL_RANGES.includes(address.range())) return `whydns never queries ${address.range()} addresses`;
  if (own.some((each) => parse(each)?.toString() === address.toString())) return undefined;
  if (address.range() === 'linkLocal' || server.includes('%'))
    return "whydns queries no link-local address but the node's own nameserver";
  if (METADATA_ADDRESSES.includes(address.toString())) return 'it is a cloud metadata address';
  if (address instanceof ipaddr.IPv6 && CARRIES_IPV4.some((range) => address.match(range)))
    return 'it stands for an IPv4 address that whydns cannot vet';
  return undefined;
}
