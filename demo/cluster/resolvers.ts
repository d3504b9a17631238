import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { decode, encode, RECURSION_DESIRED } from 'dns-packet';
import type { Dialer } from '../../agent/dialer.ts';
import type { Inventory } from '../../aggregator/inventory/inventory.ts';
import type { Treatment } from './conditions.ts';
import { NXDOMAIN, type Resolve } from './dns-server.ts';
import { CLUSTER_DOMAIN, PORTS, UPSTREAM } from './layout.ts';

const RCODE_MASK = 0xf;
/** As CoreDNS's forward plugin. Every staged asker has given up by then. */
const FORWARD_TIMEOUT_MS = 2000;

/** One real query across the staged network. */
export async function askUpstream(dialer: Dialer, name: string, signal: AbortSignal): Promise<Treatment> {
  const socket = dialer.connectUdp({ address: UPSTREAM.address, port: PORTS.dns });
  try {
    await once(socket, 'connect', { signal });
    const questions = [{ type: 'A', name } as const];
    socket.send(encode({ type: 'query', id: randomInt(0x10000), flags: RECURSION_DESIRED, questions }));
    const [message] = await once(socket, 'message', { signal });
    const { flags = 0, answers = [] } = decode(message);
    if ((flags & RCODE_MASK) === NXDOMAIN) return 'nxdomain';
    return { addresses: answers.flatMap((answer) => (answer.type === 'A' ? [answer.data] : [])) };
  } catch {
    return 'silence';
  } finally {
    socket.close();
  }
}

/** A replica of cluster DNS: Services from the API, and all else from the upstream, with no cache. */
export function clusterDns(dialer: Dialer, inventory: () => Inventory): Resolve {
  return (name) => {
    if (!name.endsWith(`.${CLUSTER_DOMAIN}`)) return askUpstream(dialer, name, AbortSignal.timeout(FORWARD_TIMEOUT_MS));
    const service = inventory().services.find((it) => name === `${it.name}.${it.namespace}.svc.${CLUSTER_DOMAIN}`);
    return service ? { addresses: service.clusterIps } : 'nxdomain';
  };
}
