// Keeps the evidence from when each recent finding opened.
import type { Logger } from 'pino';
import { messageOf } from '../../core/api/api-error.ts';
import { plain } from '../../core/basics/text.ts';
import type { Replayable } from '../../core/cluster/happenings.ts';
import type { Snapshot } from '../../core/evidence/snapshot.ts';
import type { OpenFinding } from '../../core/findings/tracker.ts';
import type { Report } from '../../core/report/report.ts';
import type { StoredIncident } from '../../core/report/stored-state.ts';
import { packEvidence } from './pack.ts';

export interface Incidents {
  /** Call it at every tick. Findings that open together share one copy. */
  keep(opened: OpenFinding[], snapshot: Snapshot, report: () => Report): void;
  /** Resolves once the copy that is being made is done. */
  settled(): Promise<void>;
  /** The newest first. */
  replayable(): Replayable[];
  /** Gzipped JSON. */
  evidenceOf(occurrence: Replayable): Buffer | undefined;
  /** Those that may fit in the stored state, the most wanted first. */
  toStore(maxBytes: number): StoredIncident[];
}

type Incident = Omit<StoredIncident, 'gzip'> & { gzip: Buffer };

export const MAX_INCIDENTS = 20;
const MAX_BYTES = { each: 24 << 20, all: 48 << 20 };
const MAX_FINDINGS = 200;
// Tenants' findings may open all day, so their copies get at most a tenth of the time.
const TENANT_REST = 9;

const clusterFirst = (all: Incident[]): Incident[] => all.toSorted((a, b) => +a.isTenants - +b.isTenants);

function bounded(all: Incident[]): Incident[] {
  let bytes = 0;
  const fitting = clusterFirst(all).filter(({ gzip }) => {
    bytes += gzip.length;
    return bytes <= MAX_BYTES.all;
  });
  const kept = new Set(fitting.slice(0, MAX_INCIDENTS));
  return all.filter((each) => kept.has(each));
}

export function createIncidents(stored: StoredIncident[], log: Logger): Incidents {
  let incidents = bounded(stored.map((each) => ({ ...each, gzip: Buffer.from(each.gzip, 'base64') })));
  const waiting = new Map<string, OpenFinding>();
  let packing: Promise<void> | undefined;
  let restsUntil = 0;

  async function pack(due: OpenFinding[], snapshot: Snapshot, report: Report): Promise<void> {
    const startedAt = performance.now();
    const open = new Set(report.findings.map(({ id }) => id));
    const findings = due
      .sort((a, b) => Number(!!a.tenant) - Number(!!b.tenant))
      .map(({ id, since }) => ({ id: plain(id), since: new Date(since).toISOString() }))
      .filter(({ id }) => open.has(id))
      .slice(0, MAX_FINDINGS);
    if (findings.length === 0) return;
    try {
      const gzip = await packEvidence(snapshot, report, MAX_BYTES.each);
      incidents = bounded([{ findings, isTenants: due.every(({ tenant }) => tenant), gzip }, ...incidents]);
    } catch (error) {
      log.warn({ id: findings[0]?.id, reason: messageOf(error) }, "the finding's evidence is not kept");
    }
    restsUntil = performance.now() + TENANT_REST * (performance.now() - startedAt);
  }

  return {
    keep(opened, snapshot, report) {
      for (const finding of opened) if (finding.severity !== 'info') waiting.set(finding.id, finding);
      if (packing || waiting.size === 0) return;
      const due = [...waiting.values()];
      if (performance.now() < restsUntil && due.every(({ tenant }) => tenant)) return;
      waiting.clear();
      packing = pack(due, snapshot, report()).finally(() => {
        packing = undefined;
      });
    },
    settled: async () => packing,
    replayable: () => incidents.flatMap(({ findings }) => findings).sort((a, b) => b.since.localeCompare(a.since)),
    evidenceOf: ({ id, since }) =>
      incidents.find(({ findings }) => findings.some((each) => each.id === id && each.since === since))?.gzip,
    toStore: (maxBytes) =>
      clusterFirst(incidents)
        .filter(({ gzip }) => gzip.length <= maxBytes)
        .map((each) => ({ ...each, gzip: each.gzip.toString('base64') })),
  };
}
