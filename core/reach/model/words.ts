import { lookupNameOf } from '../../basics/target.ts';
import { duration } from '../../basics/words.ts';
import { faultWords } from '../../probes/fault.ts';

import type { Dial, Measurement, ReachBackend } from './measurement.ts';
import type { Path } from './result.ts';

export function withPort(host: string, port: number | undefined): string {
  if (port === undefined) return host;
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Without a URL's path, which may hold a secret. */
export function targetWords({ target, destination, protocol }: Measurement): string {
  return withPort(lookupNameOf(target), target.port ?? destination?.port) + (protocol === 'UDP' ? ' over UDP' : '');
}

export function callerWords({ measurement: { caller }, facts }: Path): string {
  const name = facts?.pod?.metadata?.name;
  return `${name ? `the pod ${caller.namespace}/${name}` : `a pod in ${caller.namespace}`} on ${caller.node}`;
}

/** To follow the word "from". */
export function agentWords({ node, network }: Dial['from']): string {
  return `the ${network} agent on ${node}`;
}

export function backendWords({ pod, address, port, node }: ReachBackend): string {
  return `${pod ? `${pod} at ` : ''}${withPort(address, port)}${node ? ` on ${node}` : ''}`;
}

export function dialWords({ ending, ms = 0, detail }: Dial): string {
  if (!ending) return `not tried, as ${detail}`;
  if (ending === 'answered') return `answered in ${duration(ms)}`;
  return ending === 'timeout' ? 'no reply' : faultWords(ending);
}
