// All that follows from a tick for the outside: the log, the history, Events and the stored copies.
import type { Logger } from 'pino';
import type { Changes, Tracked } from '../../core/findings/tracker.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { presentFinding, type Report } from '../../core/report/report.ts';
import { reportData } from '../../core/report/stored-report.ts';
import {
  decodeState,
  EMPTY_STATE,
  type EndedFinding,
  encodeState,
  MAX_RECENT,
  STATE_KEY,
  type State,
} from '../../core/report/stored-state.ts';
import type { Cluster } from '../contracts/cluster.ts';
import { createEventWriter } from './events.ts';

export interface Publication {
  assessment: Assessment;
  changes: Changes;
  report(): Report;
  open(): Tracked[];
  config: string;
  notified?(): string[];
}

export interface Publisher {
  restored: State;
  recent(): EndedFinding[];
  publish(publication: Publication): void;
  /** Saves what has changed since the last save, as before a stop. */
  flush(): Promise<void>;
}

// The report is dated, so it is written again even when nothing has changed.
const REFRESH_MS = 60_000;
const MIN_GAP_MS = 2000;
// Building a report takes time in a large cluster.
const QUIET_GAP_MS_PER_AGENT = 1.5;

export function createPublisher(
  cluster: Pick<Cluster, 'savedAtStart' | 'saveReport' | 'recordEvent'>,
  log: Logger,
): Publisher {
  const decoded = decodeState(cluster.savedAtStart[STATE_KEY]);
  if (decoded === 'newer')
    log.warn('the stored state is from a later release; it is left alone, and history will not be kept');
  if (decoded === 'damaged') log.warn('the stored state is damaged; history starts afresh');
  const restored = typeof decoded === 'string' ? EMPTY_STATE : decoded;
  const events = createEventWriter(
    cluster,
    restored.open.map(({ finding }) => finding.id),
  );
  let { recent } = restored;
  let latest: Publication | undefined;
  let saved = { gist: '', at: 0 };
  let lookedAt = 0;
  let hasNews = false;
  let saving: Promise<void> | undefined;

  async function save({ report, open, config, assessment, notified }: Publication): Promise<void> {
    const { now, inventory, precedents } = assessment.snapshot;
    const { status, agents, findings } = report();
    const gist = JSON.stringify([
      status,
      agents,
      config,
      precedents,
      recent[0]?.until,
      notified?.(),
      findings.map(({ id, nodes, severity }) => [id, nodes, severity]),
    ]);
    // Until the cluster has been read, the copy from before the restart says more.
    if (!inventory.loaded || (gist === saved.gist && now - saved.at < REFRESH_MS)) return;
    const state =
      decoded === 'newer'
        ? undefined
        : { [STATE_KEY]: encodeState({ open: open(), recent, config, precedents, notified: notified?.() }) };
    if (await cluster.saveReport({ ...reportData(report()), ...state })) saved = { gist, at: now };
  }

  return {
    restored,
    recent: () => recent,
    publish(publication) {
      const { assessment, changes, report } = publication;
      const { snapshot } = assessment;
      latest = publication;
      for (const finding of changes.opened) log.info({ finding: presentFinding(finding, snapshot) }, 'finding opened');
      for (const finding of changes.cleared) {
        const ended = { ...presentFinding(finding, snapshot), until: new Date(snapshot.now).toISOString() };
        log.info({ id: ended.id }, 'finding cleared');
        if (finding.severity !== 'info') recent = [ended, ...recent].slice(0, MAX_RECENT);
      }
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
      if (latest) await save(latest);
    },
  };
}
