// All that follows from a tick for the outside: the log, the history, Events and the stored copies.
import type { Logger } from 'pino';
import type { Blip, Change } from '../../core/cluster/happenings.ts';
import type { Changes, Tracked } from '../../core/findings/tracker.ts';
import { createChangeLog } from '../../core/history/changes.ts';
import { wider } from '../../core/history/widest.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { presentFinding, type Report } from '../../core/report/report.ts';
import { reportData } from '../../core/report/stored-report.ts';
import {
  decodeState,
  EMPTY_STATE,
  type EndedFinding,
  encodeState,
  MAX_RECENT,
  MAX_STORED_EVIDENCE_BYTES,
  STATE_KEY,
  type State,
} from '../../core/report/stored-state.ts';
import type { Cluster } from '../contracts/cluster.ts';
import { createIncidents, type Incidents } from '../history/incidents.ts';
import { createEventWriter } from './events.ts';

export interface Publication {
  assessment: Assessment;
  changes: Changes;
  report(): Report;
  open(): Tracked[];
  blips: Blip[];
  config: string;
  notified?(): string[];
}

export interface Publisher {
  restored: State;
  recent(): EndedFinding[];
  changes(): Change[];
  incidents: Incidents;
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
  const changeLog = createChangeLog(restored.changes, restored.baseline);
  const incidents = createIncidents(restored.incidents ?? [], log);
  const wereOpen = restored.open.map(({ finding }) => finding);
  const widest = new Map(wereOpen.map((each) => [each.id, restored.widest?.find(({ id }) => id === each.id) ?? each]));
  let { recent, blips: logged = [] } = restored;
  let latest: Publication | undefined;
  let saved = { gist: '', at: 0 };
  let lookedAt = 0;
  let hasNews = false;
  let saving: Promise<void> | undefined;

  function stateBeside(
    data: Record<string, string>,
    { open, config, blips, assessment, notified }: Publication,
  ): string {
    const current = new Set(assessment.findings);
    const state: State = {
      open: open(),
      recent,
      config,
      precedents: assessment.snapshot.precedents,
      notified: notified?.(),
      blips,
      changes: changeLog.changes(),
      baseline: changeLog.baseline(),
      widest: [...widest.values()].filter((finding) => !current.has(finding)),
      incidents: incidents.toStore(MAX_STORED_EVIDENCE_BYTES / 2),
    };
    return encodeState(state, MAX_STORED_BYTES - Buffer.byteLength(Object.values(data).join('')));
  }

  function record({ assessment: { snapshot, topology, findings }, changes, blips, report }: Publication): void {
    for (const change of changeLog.look({ ...snapshot, dns: topology.dns })) log.info({ change }, 'change noticed');
    for (const blip of blips === logged ? [] : blips) if (!logged.includes(blip)) log.info({ blip }, 'blip noticed');
    logged = blips;
    for (const finding of changes.opened) log.info({ finding: presentFinding(finding, snapshot) }, 'finding opened');
    incidents.keep(changes.opened, snapshot, report);
    for (const finding of changes.cleared) {
      const { confirmedAt, failedAt } = finding;
      const whole = { ...wider(widest.get(finding.id), finding), confirmedAt, failedAt };
      const ended = { ...presentFinding(whole, snapshot), until: new Date(snapshot.now).toISOString() };
      widest.delete(finding.id);
      log.info({ id: ended.id }, 'finding cleared');
      if (whole.severity !== 'info') recent = [ended, ...recent].slice(0, MAX_RECENT);
    }
    for (const finding of findings)
      if (finding.severity !== 'info') widest.set(finding.id, wider(widest.get(finding.id), finding));
  }

  async function save(publication: Publication): Promise<void> {
    const { report, config, blips, assessment, notified } = publication;
    const { now, inventory, precedents } = assessment.snapshot;
    const { status, agents, findings } = report();
    const gist = JSON.stringify([
      status,
      agents,
      config,
      precedents,
      recent[0]?.until,
      notified?.(),
      blips[0],
      changeLog.changes().map(({ at }) => at),
      Object.keys(changeLog.baseline()),
      incidents.replayable().slice(0, MAX_RECENT),
      findings.map(({ id, nodes, severity }) => [id, nodes, severity]),
    ]);
    // Until the cluster has been read, the copy from before the restart says more.
    if (!inventory.loaded || (gist === saved.gist && now - saved.at < REFRESH_MS)) return;
    const data = reportData(report());
    const state = decoded === 'newer' ? undefined : { [STATE_KEY]: stateBeside(data, publication) };
    if (await cluster.saveReport({ ...data, ...state })) saved = { gist, at: now };
  }

  return {
    restored,
    recent: () => recent,
    changes: changeLog.changes,
    incidents,
    publish(publication) {
      const { assessment, changes, report } = publication;
      const { snapshot } = assessment;
      latest = publication;
      record(publication);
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
      await incidents.settled();
      if (latest) await save(latest);
    },
  };
}
