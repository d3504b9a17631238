// The routes that /proc shows to anyone: the main table for IPv4, and all tables as one for IPv6.
import ipaddr from 'ipaddr.js';
import { type ReadKernelFile, readCount } from './files.ts';

const RTF_REJECT = 0x200;

interface Entry {
  network: number[];
  bits: number;
  metric: number;
  device: string;
  rejects: boolean;
}

export interface RoutingEntry {
  /** Empty where none matches, or the one that does rejects. */
  prefix: string;
  device: string;
}

const bytesOf = (hex: string): number[] => [...Buffer.from(hex, 'hex')];
const hex = (text: string): number => Number.parseInt(text, 16);

function entryV4([device = '', network = '', , flags = '', , , metric, mask = '']: string[]): Entry {
  return {
    // In the byte order of every machine that the images are built for.
    network: bytesOf(network).reverse(),
    bits: hex(mask).toString(2).replaceAll('0', '').length,
    metric: Number(metric),
    device,
    rejects: device === '*' || (hex(flags) & RTF_REJECT) !== 0,
  };
}

function entryV6([network = '', bits = '', , , , metric = '', , , flags = '', device = '']: string[]): Entry {
  const rejects = (hex(flags) & RTF_REJECT) !== 0;
  return { network: bytesOf(network), bits: hex(bits), metric: hex(metric), device, rejects };
}

function covers({ network, bits }: Entry, address: number[]): boolean {
  return (
    network.length === address.length &&
    bits >= 0 &&
    bits <= 8 * address.length &&
    network.every(
      (byte, index) => (byte ^ (address[index] ?? 0)) >> Math.max(0, Math.min(8, 8 * (index + 1) - bits)) === 0,
    )
  );
}

/** Undefined where the table cannot be read. */
export function routeTo(address: string, read: ReadKernelFile): RoutingEntry | undefined {
  // ipaddr.js throws on some zones that Node takes, such as %br-0.
  const bytes = ipaddr.parse(address.replace(/%.*/, '')).toByteArray();
  const isV4 = bytes.length === 4;
  const lines = read(isV4 ? '/proc/net/route' : '/proc/net/ipv6_route')?.split('\n');
  if (!lines) return undefined;
  const [best] = lines
    .slice(isV4 ? 1 : 0)
    .map((line) => (isV4 ? entryV4 : entryV6)(line.trim().split(/\s+/)))
    .filter((entry) => covers(entry, bytes))
    .sort((a, b) => b.bits - a.bits || a.metric - b.metric);
  if (!best || best.rejects) return { prefix: '', device: '' };
  return { prefix: `${ipaddr.fromByteArray(best.network)}/${best.bits}`, device: best.device };
}

/** Of the interface that the default route uses; 0 if unknown. */
export function defaultMtu(read: ReadKernelFile): number {
  const device = routeTo('0.0.0.0', read)?.device || routeTo('::', read)?.device;
  return (device && readCount(read, `/sys/class/net/${device}/mtu`)) || 0;
}
