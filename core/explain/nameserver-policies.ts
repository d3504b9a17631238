// Each flow from a pod to its nameserver, judged at both ends.

import type { PodFacts, PolicyFacts } from '../policy/facts.ts';
import { receiver, sender } from '../policy/parties.ts';
import type { Protocol } from '../policy/rules.ts';
import { type Judged, judgeFlow } from '../policy/sides.ts';
import { type Block, fixOf } from '../policy/words.ts';
import type { Nameserver } from './explanation.ts';

const DNS_PORT = 53;
const PROTOCOLS: readonly Protocol[] = ['UDP', 'TCP'];

/** The Service whose pods answer, unless a cache has taken over its address. */
export const dnsServiceOf = ({ kind, service }: Nameserver): Nameserver['service'] =>
  kind === 'service' ? service : undefined;

export function describeServer({ address, kind, service }: Nameserver): string {
  if (kind === 'node-cache') return `the node's DNS cache (${address})`;
  return service ? `the Service ${service.namespace}/${service.name} (${address})` : `the nameserver ${address}`;
}

export function judgeDns(
  facts: PolicyFacts,
  namespace: string,
  pod: PodFacts | undefined,
  nameserver: Nameserver,
): Judged[] {
  const behind = dnsServiceOf(nameserver);
  const service = behind && { address: nameserver.address, port: DNS_PORT };
  const from = sender(facts, namespace, pod, nameserver.address);
  return nameserver.backends.flatMap(({ ports, ...backend }) => {
    const viaService = nameserver.service !== undefined;
    const to = receiver(facts, { ...backend, namespace: behind?.namespace, selector: behind?.selector, viaService });
    return PROTOCOLS.flatMap((protocol) => {
      const port = ports[protocol];
      return port === undefined ? [] : [judgeFlow(facts, { from, to, protocol, port, service })];
    });
  });
}

/** The rule covers both protocols and every replica, and admits the pod's whole namespace, since all pods need DNS. */
export function dnsFixOf(block: Block, paths: Judged[], { service }: Nameserver): string {
  const replicas = Object.keys(service?.selector ?? {}).length > 0 ? service?.selector : undefined;
  return fixOf({ ...block, flows: paths.map(({ flow }) => flow) }, block.direction === 'Egress' ? replicas : {});
}
