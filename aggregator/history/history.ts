// Remembers and logs what has happened: changes to the cluster, blips, and findings with their evidence.
import type { Logger } from 'pino';
import type { Blip, Change, Timeline } from '../../core/cluster/happenings.ts';
import type { Changes, OpenFinding } from '../../core/findings/tracker.ts';
import { createChangeLog } from '../../core/history/changes.ts';
import { wider } from '../../core/history/widest.ts';
import type { Assessment } from '../../core/loop/monitor.ts';
import { presentFinding, type Report } from '../../core/report/report.ts';
import {
  type EndedFinding,
  MAX_RECENT,
  MAX_STORED_EVIDENCE_BYTES,
  type State,
} from '../../core/report/stored-state.ts';
import { createIncidents, type Incidents } from './incidents.ts';

/** What one tick came to. */
export interface Moment {
  assessment: Assessment;
  changes: Changes;
  blips: Blip[];
  report(): Report;
}

export interface History {
  /** Call it at every tick. */
  record(moment: Moment): void;
  recent(): EndedFinding[];
  changes(): Change[];
  timeline(): Timeline;
  incidents: Incidents;
  /** Small plain data that differs whenever there is something new to store. */
  gist(): unknown;
  /** `open` are the findings that are stored beside it. */
  toStore(open: OpenFinding[]): Pick<State, 'recent' | 'blips' | 'changes' | 'baseline' | 'widest' | 'incidents'>;
}

export function createHistory(restored: State, log: Logger): History {
  const changeLog = createChangeLog(restored.changes, restored.baseline);
  const incidents = createIncidents(restored.incidents ?? [], log);
  const wereOpen = restored.open.map(({ finding }) => finding);
  const widest = new Map(wereOpen.map((each) => [each.id, restored.widest?.find(({ id }) => id === each.id) ?? each]));
  let { recent, blips = [] } = restored;

  function recordEnd(finding: OpenFinding, { snapshot }: Assessment): void {
    const { confirmedAt, failedAt } = finding;
    const whole = { ...wider(widest.get(finding.id), finding), confirmedAt, failedAt };
    const ended = { ...presentFinding(whole, snapshot), until: new Date(snapshot.now).toISOString() };
    widest.delete(finding.id);
    log.info({ id: ended.id }, 'finding cleared');
    if (whole.severity !== 'info') recent = [ended, ...recent].slice(0, MAX_RECENT);
  }

  return {
    incidents,
    recent: () => recent,
    changes: changeLog.changes,
    timeline: () => ({ blips, changes: changeLog.changes(), replayable: incidents.replayable() }),
    record({ assessment, changes, blips: latest, report }) {
      const { snapshot, topology, findings } = assessment;
      for (const change of changeLog.look({ ...snapshot, dns: topology.dns })) log.info({ change }, 'change noticed');
      for (const blip of latest === blips ? [] : latest) if (!blips.includes(blip)) log.info({ blip }, 'blip noticed');
      blips = latest;
      for (const finding of changes.opened) log.info({ finding: presentFinding(finding, snapshot) }, 'finding opened');
      incidents.keep(changes.opened, snapshot, report);
      for (const finding of changes.cleared) recordEnd(finding, assessment);
      for (const finding of findings)
        if (finding.severity !== 'info') widest.set(finding.id, wider(widest.get(finding.id), finding));
    },
    gist: () => [
      recent[0]?.until,
      blips[0],
      changeLog.changes().map(({ at }) => at),
      Object.keys(changeLog.baseline()),
      incidents.replayable().slice(0, MAX_RECENT),
    ],
    toStore(open) {
      const current = new Set(open);
      return {
        recent,
        blips,
        changes: changeLog.changes(),
        baseline: changeLog.baseline(),
        widest: [...widest.values()].filter((finding) => !current.has(finding)),
        incidents: incidents.toStore(MAX_STORED_EVIDENCE_BYTES / 2),
      };
    },
  };
}
