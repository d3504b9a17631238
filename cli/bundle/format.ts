import { z } from 'zod';
import { checkedList } from '../../core/basics/checked-list.ts';
import { findJsonExcess } from '../../core/basics/json-size.ts';
import { plainJson } from '../../core/basics/text.ts';
import { EVIDENCE_FORMAT_VERSION, type SavedEvidence } from '../../core/evidence/snapshot.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import type { Report } from '../../core/report/report.ts';
import { VERSION } from '../../proto/version.ts';
import { redactUrls } from '../../runtime/redact.ts';
import { CliError, UTF16_HINT } from '../terminal/exit.ts';
import { asHistory, type WholeHistory } from '../terminal/history-shape.ts';
import { asReport, checkShape } from '../terminal/report-shape.ts';
import { findHollowEntry } from './hollow-entry.ts';

const FORMAT = 'whydns-bundle';
const FORMAT_VERSION = 1;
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
const named = z.object({ namespace: z.string(), name: z.string() });
const pods = checkedList(named.extend({ addresses: texts }));
const CONTENT = z.object({
  evidence: z.object({
    formatVersion: z.literal(EVIDENCE_FORMAT_VERSION),
    now: z.number(),
    startedAt: z.number(),
    sweep: z.boolean(),
    settings: z.object({}),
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

export function encodeBundle(bundle: Bundle): string {
  const header = { format: FORMAT, formatVersion: FORMAT_VERSION, savedBy: VERSION };
  return `${plainJson(redactUrls(JSON.stringify({ ...header, ...bundle })))}\n`;
}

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
