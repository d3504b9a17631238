import { once } from 'node:events';
import type { StringAnswer } from 'dns-packet';
import type { Dialer } from '../../agent/basics/dialer.ts';
import type { KubeletDial } from '../../aggregator/contracts/cluster.ts';
import { PORTS, SEARCH_DOMAIN, UPSTREAM } from './layout.ts';
import { askUpstream } from './resolvers.ts';

/** As an API server that prefers host names does it, and in Go's words where it fails. */
export async function dialKubelet(dialer: Dialer, node: string, timeoutMs: number): Promise<KubeletDial> {
  const signal = AbortSignal.timeout(timeoutMs);
  const failed = (why: string): KubeletDial => ({
    outcome: 'failed',
    message: `Get "https://${node}:${PORTS.kubelet}/containerLogs": dial tcp${why}`,
  });

  const found = await askUpstream(dialer, { name: `${node}.${SEARCH_DOMAIN}`, type: 'A' }, signal);
  if (!found) return { outcome: 'timeout' };
  const address = found.answers?.find((answer): answer is StringAnswer => answer.type === 'A')?.data;
  if (!address) return failed(`: lookup ${node} on ${UPSTREAM.address}:${PORTS.dns}: no such host`);

  const socket = dialer.connectTcp({ address, port: PORTS.kubelet });
  try {
    await once(socket, 'connect', { signal });
    return { outcome: 'answered' };
  } catch {
    return signal.aborted
      ? { outcome: 'timeout' }
      : failed(` ${address}:${PORTS.kubelet}: connect: connection refused`);
  } finally {
    socket.destroy();
  }
}
