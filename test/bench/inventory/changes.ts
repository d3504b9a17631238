// Changes to one object each. Every call of one differs from the last, so none is a write that changes nothing.
import type { Write } from './admin.ts';
import { agentPod, ingress, node, type Stored, service, slice } from './objects.ts';

export type Change = (write: Write, index: number) => Promise<void>;

const pathOf = ({ path, object }: Stored): string => `${path}/${object.metadata.name}`;
const fresh = (): number => 1 + Math.floor(Math.random() * 60_000);
const HTTP = { name: 'http', port: 80, targetPort: 8080 };
const endpointCounts = new Map<number, number>();

export const CHANGES = {
  Service: (write, index) =>
    write('PATCH', pathOf(service(index)), { spec: { ports: [HTTP, { name: 'other', port: HTTP.port + fresh() }] } }),
  'Service that breaks its ingress host': (write, index) =>
    write('PATCH', pathOf(service(index)), { spec: { ports: [{ port: HTTP.port + fresh() }] } }),
  EndpointSlice(write, index) {
    endpointCounts.set(index, endpointCounts.get(index) === 6 ? 7 : 6);
    const changed = slice(index, endpointCounts.get(index));
    return write('PATCH', pathOf(changed), { endpoints: changed.object.endpoints });
  },
  Node: (write, index) => write('PATCH', pathOf(node(index)), { metadata: { labels: { mark: `m${fresh()}` } } }),
  Pod: (write, index) =>
    write('PATCH', `${pathOf(agentPod(index))}/status`, {
      status: { containerStatuses: [{ name: 'agent', ready: true, restartCount: fresh(), state: { running: {} } }] },
    }),
  Ingress: (write, index) =>
    write('PATCH', pathOf(ingress(index)), { metadata: { annotations: { 'whydns/mute': `reason ${fresh()}` } } }),
} satisfies Record<string, Change>;

/** As a kubelet's status report, which changes nothing that we keep. */
const nodeStatus: Change = (write, index) =>
  write('PATCH', `${pathOf(node(index))}/status`, { status: { nodeInfo: { bootID: `boot-${fresh()}` } } });

/** A second, at 5,000 nodes. A kubelet reports its status every five minutes. */
export const CHURN: [Change, number][] = [
  [nodeStatus, 17],
  [CHANGES.EndpointSlice, 20],
  [CHANGES['Service that breaks its ingress host'], 1],
  [CHANGES.Pod, 1],
  [CHANGES.Node, 0.5],
  [CHANGES.Ingress, 0.5],
];
