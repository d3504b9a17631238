// Decides what the webhook is told: each finding above info, once when it opens and once when it clears.
import type { Assessment } from '../../core/loop/monitor.ts';
import { muteOf } from '../../core/report/mutes.ts';
import { type Finding, presentFinding } from '../../core/report/report.ts';
import type { State } from '../../core/report/stored-state.ts';
import { type Format, messageOf, type Notice } from './message.ts';
import { createOutbox, type OutboxOptions } from './outbox.ts';
import type { Webhook } from './webhook.ts';

const PREPARE_EVERY_MS = 60_000;

export interface NotifySettings {
  urlFile: string;
  format: Format;
  clusterName?: string;
}

export interface NotifierOptions extends Pick<OutboxOptions, 'counts' | 'log' | 'now' | 'wait'> {
  settings: Omit<NotifySettings, 'urlFile'>;
  webhook: Webhook;
  restored: Pick<State, 'open' | 'recent' | 'notified'>;
}

export interface Notifier {
  update(assessment: Assessment): void;
  /** The ids of the findings that the receiver takes to be open. A restart goes on from these. */
  notified(): string[];
  stop(): void;
}

export function createNotifier({ settings, webhook, restored, ...rest }: NotifierOptions): Notifier {
  const stopping = new AbortController();
  const delivered = new Set(restored.notified);
  // It also holds those whose notice is still on its way. One from before a restart has no finding yet.
  const told = new Map<string, Finding | undefined>([...delivered].map((id) => [id, undefined]));
  let preparedAt = Number.NEGATIVE_INFINITY;
  let lastSetback: string | undefined;
  const send = createOutbox({
    ...rest,
    signal: stopping.signal,
    post: webhook.post,
    compose: (notices) => messageOf(notices, settings.format, settings.clusterName),
    onSettled(notices, result) {
      for (const { event, finding } of notices)
        if (event === 'cleared') delivered.delete(finding.id);
        else if (result === 'delivered') delivered.add(finding.id);
    },
  });

  async function prepare(): Promise<void> {
    const reason = (await webhook.prepare())?.reason;
    if (reason && reason !== lastSetback) rest.log.warn({ reason }, 'notifications cannot be sent at present');
    lastSetback = reason;
  }

  function fromBeforeRestart(id: string, { snapshot }: Assessment): Finding | undefined {
    const open = restored.open.find(({ finding }) => finding.id === id);
    return open ? presentFinding(open.finding, snapshot) : restored.recent.find((each) => each.id === id);
  }

  return {
    update(assessment) {
      const { snapshot, findings } = assessment;
      if (!snapshot.inventory.loaded) return;
      if (snapshot.now - preparedAt >= PREPARE_EVERY_MS) {
        preparedAt = snapshot.now;
        void prepare();
      }
      const at = new Date(snapshot.now).toISOString();
      const notices: Notice[] = [];
      const open = new Set(findings.map(({ id }) => id));
      for (const [id, known] of told) {
        if (open.has(id)) continue;
        told.delete(id);
        const finding = known ?? fromBeforeRestart(id, assessment);
        if (finding) notices.push({ event: 'cleared', at, finding });
        else delivered.delete(id);
      }
      for (const each of findings) {
        if (each.severity === 'info' || told.get(each.id) || muteOf(each, snapshot)) continue;
        const finding = presentFinding(each, snapshot);
        if (!told.has(each.id)) notices.push({ event: 'opened', at, finding });
        told.set(each.id, finding);
      }
      if (notices.length > 0) send(notices);
    },
    notified: () => [...delivered],
    stop: () => stopping.abort(),
  };
}
