// The kubelet's WebSocket port-forward. Nothing listens on this machine, so no other local user can borrow it.
import { Duplex } from 'node:stream';
import type { ClientOptions } from 'ws';
import type { Kube } from '../kube/api.ts';
import { type Call, exchange, readAnswer, within } from '../kube/exchange.ts';
import type { Channel } from './channel.ts';
import type { AggregatorPod, Install } from './install.ts';

// Each message begins with the number of its stream, and each stream with two bytes that repeat the port.
const DATA_STREAM = 0;
const ERROR_STREAM = 1;
const PORT_BYTES = 2;
const MAX_MESSAGE_BYTES = 16 << 20;
/** The WebSocket ended with no closing message, so it was not the kubelet that ended it. */
const CUT_OFF = 1006;

type Tunnel = Duplex & { endedByPod?: boolean };

async function openTunnel(kube: Kube, pod: AggregatorPod, signal: AbortSignal): Promise<Tunnel> {
  const { WebSocket } = await import('ws');
  signal.throwIfAborted();
  const url = kube.urlOf(
    `/api/v1/namespaces/${kube.namespace}/pods/${encodeURIComponent(pod.name)}/portforward?ports=${pod.port}`,
  );
  const options = { ...(kube.request as ClientOptions), maxPayload: MAX_MESSAGE_BYTES };
  const socket = new WebSocket(url, 'v4.channel.k8s.io', options);
  const tunnel: Tunnel = new Duplex({
    read() {},
    write: (chunk: Buffer, _, done) => socket.send(Buffer.concat([Buffer.of(DATA_STREAM), chunk]), done),
    destroy(error, done) {
      socket.terminate();
      done(error);
    },
  });
  signal.addEventListener('abort', () => tunnel.destroy());
  const begun = new Set<number | undefined>();
  socket.on('message', (message: Buffer) => {
    const [stream] = message;
    const payload = message.subarray(begun.has(stream) ? 1 : 1 + PORT_BYTES);
    begun.add(stream);
    if (payload.length === 0) return;
    if (stream === DATA_STREAM) tunnel.push(payload);
    else if (stream === ERROR_STREAM) tunnel.destroy(new Error(payload.toString()));
  });
  socket.on('close', (code) => {
    tunnel.endedByPod = code !== CUT_OFF;
    tunnel.push(null);
  });

  return new Promise((resolve, reject) => {
    tunnel.on('error', reject);
    socket.on('error', (error) => tunnel.destroy(error));
    socket.on('open', () => resolve(tunnel));
    // Its body says why, such as that the node's name does not resolve.
    socket.on('unexpected-response', (_, response) => {
      const fail = (error: Error): Duplex => tunnel.destroy(error);
      readAnswer(response).then(() => fail(new Error('the API server did not switch to a WebSocket')), fail);
    });
  });
}

/** Needs a path from the API server to the kubelet, and no pod network. */
export function portForwardChannel(kube: Kube, install: Install): Channel {
  async function send<T>(call: Call & { timeoutMs: number }): Promise<T> {
    const pod = await install.pod();
    // On the host network anything on the node can come from loopback, so the aggregator exempts nobody.
    const headers = pod.hostNetwork ? { 'X-Whydns-Token': await install.token() } : undefined;
    return within(kube.patience(call.timeoutMs), call.signal, async (signal) => {
      const tunnel = await openTunnel(kube, pod, signal);
      const url = new URL(`http://localhost:${pod.port}${call.path}`);
      // The kubelet may drop the end of an answer if the aggregator hangs up first.
      const options = { createConnection: () => tunnel, headers: { connection: 'keep-alive' } };
      return exchange<T>(url, options, { ...call, headers, signal })
        .catch((error) => {
          // A reset would be taken for the API server's.
          throw tunnel.endedByPod && error.code === 'ECONNRESET' ? new Error('the pod closed the connection') : error;
        })
        .finally(() => tunnel.destroy());
    });
  }
  return { name: 'a port-forward', send };
}
