import type { ClusterEvent } from '../contracts/cluster.ts';
import type { ApiClient } from './api-client.ts';

const REPORTING_CONTROLLER = 'whydns';
const MAX_NOTE_BYTES = 1024;
const MAX_INSTANCE_BYTES = 128;

function truncateToBytes(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

export async function createEvent(
  api: ApiClient,
  instance: string,
  { regarding, note, ...event }: ClusterEvent,
  at: Date,
): Promise<void> {
  await api.json({
    method: 'POST',
    // Events about Nodes must live in `default`.
    path: `/apis/events.k8s.io/v1/namespaces/${regarding.namespace || 'default'}/events`,
    body: {
      apiVersion: 'events.k8s.io/v1',
      kind: 'Event',
      metadata: { generateName: 'whydns-' },
      // The API takes exactly six fractional digits.
      eventTime: at.toISOString().replace('Z', '000Z'),
      reportingController: REPORTING_CONTROLLER,
      reportingInstance: truncateToBytes(instance, MAX_INSTANCE_BYTES),
      action: 'Diagnose',
      regarding,
      note: truncateToBytes(note, MAX_NOTE_BYTES),
      ...event,
    },
  });
}
