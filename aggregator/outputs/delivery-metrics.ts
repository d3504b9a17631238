import { Counter, Gauge, type Registry } from 'prom-client';
import type { DeliveryCounts } from '../notify/outbox.ts';

export function registerDeliveryMetrics(registry: Registry): DeliveryCounts {
  const registers = [registry];
  const settled = new Counter({
    name: 'whydns_notifications_total',
    help: 'Openings and clearings that were delivered to the webhook, or given up.',
    labelNames: ['result'],
    registers,
  });
  const failed = new Counter({
    name: 'whydns_notification_failures_total',
    help: 'Failed attempts to post.',
    registers,
  });
  const waiting = new Gauge({ name: 'whydns_notifications_waiting', help: 'Those not yet delivered.', registers });
  for (const result of ['delivered', 'dropped']) settled.inc({ result }, 0);
  return {
    settled: (result, notices) => settled.inc({ result }, notices),
    attemptFailed: () => failed.inc(),
    waiting: (notices) => waiting.set(notices),
  };
}
