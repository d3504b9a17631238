import { isFromHere, type Origin } from '../cluster/origin.ts';
import type { DnsServer } from './probe.ts';

export function server({ role, address, port, pod, node }: DnsServer): string {
  if (role === 'nameserver' && port !== 53) return `nameserver ${address} (port ${port})`;
  if (role === 'replica') return `replica ${pod ?? address}${node ? ` on ${node}` : ''}`;
  return `${role === 'service' ? 'the Service address' : role} ${address}`;
}

/** Where a probe starts, to follow the word "from". */
export function asker(origin: Origin): string {
  return isFromHere(origin) ? origin.node : `${origin.network === 'pod' ? 'a pod on' : 'host'} ${origin.node}`;
}
