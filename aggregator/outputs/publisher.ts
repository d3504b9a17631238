// Tells Kubernetes what a tick came to: Events, and the stored copies of the report and the state.
import type { Tracked } from '../../core/findings/tracker.ts';
import { reportData } from '../../core/report/stored-report.ts';
import { encodeState, STATE_KEY, type State } from '../../core/report/stored-state.ts';
import type { Cluster } from '../contracts/cluster.ts';
import type { History, Moment } from '../history/history.ts';
import type { Restored } from '../history/restore.ts';
import { createEventWriter } from './events.ts';

export interface Publication extends Omit<Moment, 'blips'> {
  open(): Tracked[];
  config: string;
  notified?(): string[];
}

export interface Publisher {
  publish(publication: Publication): void;
  /** Saves what has changed since the last save, as before a stop. */
  flush(): Promise<void>;
}

// The report is dated, so it is written again even when nothing has changed.
const REFRESH_MS = 60_000;
// A little under what a ConfigMap may hold.
const MAX_STORED_BYTES = 990_000;
const MIN_GAP_MS = 2000;
// Building a report takes time in a large cluster.
const QUIET_GAP_MS_PER_AGENT = 1.5;

export function createPublisher(
  cluster: Pick<Cluster, 'saveReport' | 'recordEvent'>,
  restored: Restored,
  history: History,
): Publisher {
  const events = createEventWriter(
    cluster,
    restored.open.map(({ finding }) => finding.id),
  );
  let latest: Publication | undefined;
  let saved = { gist: '', at: 0 };
  let lookedAt = 0;
  let hasNews = false;
  let saving: Promise<void> | undefined;

  function stateBeside(data: Record<string, string>, { open, config, assessment, notified }: Publication): string {
    const state: State = {
      open: open(),
      config,
      precedents: assessment.snapshot.precedents,
      notified: notified?.(),
      ...history.toStore(assessment.findings),
    };
    return encodeState(state, MAX_STORED_BYTES - Buffer.byteLength(Object.values(data).join('')));
  }

  async function save(publication: Publication): Promise<void> {
    const { report, config, assessment, notified } = publication;
    const { now, inventory, precedents } = assessment.snapshot;
    const { status, agents, findings } = report();
    const gist = JSON.stringify([
      status,
      agents,
      config,
      precedents,
      notified?.(),
      history.gist(),
      findings.map(({ id, nodes, severity }) => [id, nodes, severity]),
    ]);
    // Until the cluster has been read, the copy from before the restart says more.
    if (!inventory.loaded || (gist === saved.gist && now - saved.at < REFRESH_MS)) return;
    const data = reportData(report());
    const state = restored.isLeftAlone ? undefined : { [STATE_KEY]: stateBeside(data, publication) };
    if (await cluster.saveReport({ ...data, ...state })) saved = { gist, at: now };
  }

  return {
    publish(publication) {
      const { assessment, changes, report } = publication;
      const { snapshot } = assessment;
      latest = publication;
      hasNews ||= changes.opened.length + changes.cleared.length > 0;
      const gapMs = Math.max(MIN_GAP_MS, hasNews ? 0 : snapshot.agents.length * QUIET_GAP_MS_PER_AGENT);
      if (snapshot.now - lookedAt < gapMs) return;
      hasNews = false;
      lookedAt = snapshot.now;
      events.update(
        report().findings.filter(({ severity }) => severity !== 'info'),
        assessment,
      );
      saving ??= save(publication).finally(() => {
        saving = undefined;
      });
    },
    async flush() {
      await saving;
      await history.incidents.settled();
      if (latest) await save(latest);
    },
  };
}
