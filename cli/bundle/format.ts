import { z } from 'zod';
import { checkedList } from '../../core/basics/checked-list.ts';
import { jsonPieces } from '../../core/basics/json-pieces.ts';
import { countJsonValues, findJsonExcess } from '../../core/basics/json-size.ts';
import { plainJson } from '../../core/basics/text.ts';
import { lacksProbes } from '../../core/evidence/left-out.ts';
import type { Series } from '../../core/evidence/series.ts';
import { EVIDENCE_FORMAT_VERSION, type SavedEvidence } from '../../core/evidence/snapshot.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import type { Report } from '../../core/report/report.ts';
import { VERSION } from '../../proto/version.ts';
import { createUrlRedactor } from '../../runtime/redact.ts';
import { CliError, UTF16_HINT } from '../terminal/exit.ts';
import { asHistory, type WholeHistory } from '../terminal/history-shape.ts';
import { asReport, checkShape } from '../terminal/report-shape.ts';
import { MAX_BUNDLE_BYTES } from './file.ts';
import { findHollowEntry } from './hollow-entry.ts';

const FORMAT = 'whydns-bundle';
/** The same as 1, but whole probes are left out. A reader that did not know would take the rest for all. */
const FORMAT_VERSION = 2;
/** Real evidence has one in every 15 bytes. A file of tiny ones would take gigabytes to parse. */
const MAX_VALUES = 32_000_000;

export interface Bundle {
  report: Report;
  /** It holds the inventory. */
  evidence: SavedEvidence;
  /** What the sweep was asked, if the evidence is a sweep's. */
  request?: SweepRequest;
  /** As it was when the bundle was saved. The first release saved none. */
  history?: WholeHistory;
}

const texts = checkedList(z.string());
const amount = z.int().nonnegative();
const named = z.object({ namespace: z.string(), name: z.string() });
const pods = checkedList(named.extend({ addresses: texts }));
const CONTENT = z.object({
  evidence: z.object({
    formatVersion: z.literal(EVIDENCE_FORMAT_VERSION),
    now: z.number(),
    startedAt: z.number(),
    sweep: z.boolean(),
    settings: z.object({}),
    leftOut: z.object({ samples: amount, passing: amount, failing: amount }).optional(),
    inventory: z.object({
      nodes: checkedList(z.object({ name: z.string(), podCidrs: texts })),
      services: checkedList(named.extend({ clusterIps: texts })),
      agentPods: pods.optional(),
      dnsPods: pods.optional(),
      hosts: checkedList(z.object({ name: z.string() })).optional(),
    }),
    agents: checkedList(z.object({ node: z.string(), network: z.string() })),
    series: checkedList(
      z.object({
        probe: z.object({ id: z.string(), kind: z.string() }),
        samples: checkedList(z.object({ at: z.number() })),
      }),
    ),
  }),
  request: z.object({ nodes: texts, names: texts, namespaces: texts }).optional(),
});

const redactToWeigh = createUrlRedactor();

/** How much of a bundle's room this JSON takes: its bytes as they are written, or more if it is dense with values. */
export function weightOf(json: string): number {
  const bytes = Buffer.byteLength(plainJson(redactToWeigh(json)));
  return Math.max(bytes, (countJsonValues(json) * MAX_BUNDLE_BYTES) / MAX_VALUES);
}

export function* bundlePieces(bundle: Bundle, series: Iterable<Series> = bundle.evidence.series): Iterable<string> {
  const formatVersion = lacksProbes(bundle.evidence.leftOut) ? FORMAT_VERSION : 1;
  const header = { format: FORMAT, formatVersion, savedBy: VERSION };
  const redact = createUrlRedactor();
  for (const piece of jsonPieces({ ...header, ...bundle, evidence: { ...bundle.evidence, series } }))
    yield plainJson(redact(piece));
}

export const encodeBundle = (bundle: Bundle): string => [...bundlePieces(bundle)].join('');

export function decodeBundle(text: string, file: string): Bundle {
  const foreign = `${file} is not a whydns bundle. Make one with "whydns bundle FILE".`;
  const excess = findJsonExcess(text, MAX_VALUES);
  if (excess) throw new CliError(`${file} ${excess}, which no bundle does.`);
  let value: (Bundle & { format?: unknown; formatVersion: number }) | null;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw text.slice(0, 100).includes(FORMAT)
      ? new CliError(`${file} is damaged: its JSON is broken or cut short.`)
      : new CliError(foreign, UTF16_HINT);
  }
  if (value?.format !== FORMAT) throw new CliError(foreign);
  checkShape(z.object({ formatVersion: z.int().positive() }), value, file);
  if (value.formatVersion > FORMAT_VERSION || Number(value.evidence?.formatVersion) > EVIDENCE_FORMAT_VERSION) {
    throw new CliError(`${file} has a newer format than whydns ${VERSION} reads. Upgrade this command.`);
  }
  const hollow = findHollowEntry(value);
  if (hollow) throw new CliError(`${file} is damaged: ${hollow.join('.')} is empty.`);
  checkShape(CONTENT, value, file);
  const { evidence, request } = value;
  const history = value.history && asHistory(value.history, `The history in ${file}`);
  return { report: asReport(value.report, `The report in ${file}`), evidence, request, history };
}
