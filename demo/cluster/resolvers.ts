import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { decode, encode, RECURSION_DESIRED, type RecordType } from 'dns-packet';
import type { Dialer } from '../../agent/basics/dialer.ts';
import type { Inventory } from '../../core/cluster/inventory.ts';
import type { Conditions } from './conditions.ts';
import { type Question, type Reply, replyOf } from './dns-reply.ts';
import type { Resolve } from './dns-server.ts';
import { CLUSTER_DOMAIN, PORTS, UPSTREAM } from './layout.ts';
import { recurse } from './zones.ts';

const RCODE_MASK = 0xf;
/** As CoreDNS's forward plugin. Every staged asker has given up by then. */
const FORWARD_TIMEOUT_MS = 2000;

/** One real query across the staged network. Undefined for silence. */
export async function askUpstream(dialer: Dialer, question: Question, signal: AbortSignal): Promise<Reply | undefined> {
  const socket = dialer.connectUdp({ address: UPSTREAM.address, port: PORTS.dns });
  try {
    await once(socket, 'connect', { signal });
    const questions = [{ name: question.name, type: question.type as RecordType }];
    socket.send(encode({ type: 'query', id: randomInt(0x10000), flags: RECURSION_DESIRED, questions }));
    const [message] = await once(socket, 'message', { signal });
    const { flags = 0, answers, authorities, additionals } = decode(message);
    return { rcode: flags & RCODE_MASK, answers, authorities, additionals };
  } catch {
    return undefined;
  } finally {
    socket.close();
  }
}

export function upstreamResolver(conditions: () => Conditions): Resolve {
  return (question) => {
    const treatment = conditions().upstream(question.name);
    return (treatment === 'nxdomain' && recurse(question, conditions())) || replyOf(treatment, question);
  };
}

/** A replica of cluster DNS: Services from the API, and all else from the upstream, with no cache. */
export function clusterDns(dialer: Dialer, inventory: () => Inventory): Resolve {
  return (question) => {
    const { name } = question;
    if (!name.endsWith(`.${CLUSTER_DOMAIN}`))
      return askUpstream(dialer, question, AbortSignal.timeout(FORWARD_TIMEOUT_MS));
    const service = inventory().services.find((it) => name === `${it.name}.${it.namespace}.svc.${CLUSTER_DOMAIN}`);
    return replyOf(service ? { addresses: service.clusterIps } : 'nxdomain', question);
  };
}
