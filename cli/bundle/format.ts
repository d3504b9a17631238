import { z } from 'zod';
import { findJsonExcess } from '../../core/basics/json-size.ts';
import { plainJson } from '../../core/basics/text.ts';
import { EVIDENCE_FORMAT_VERSION, type SavedEvidence } from '../../core/evidence/snapshot.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import type { Report } from '../../core/report/report.ts';
import { VERSION } from '../../proto/version.ts';
import { CliError } from '../terminal/exit.ts';
import { asReport, checkShape } from '../terminal/report-shape.ts';
import { redactUrls } from './redact.ts';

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
}

const texts = z.array(z.string());
const records = z.array(z.object({}));
const CONTENT = z.object({
  evidence: z.object({
    formatVersion: z.literal(EVIDENCE_FORMAT_VERSION),
    now: z.number(),
    startedAt: z.number(),
    sweep: z.boolean(),
    settings: z.object({}),
    inventory: z.object({ nodes: records, services: records }),
    agents: records,
    series: z.array(z.object({ probe: z.object({ id: z.string(), kind: z.string() }), samples: records })),
  }),
  request: z.object({ nodes: texts, names: texts, namespaces: texts }).optional(),
});

export function encodeBundle(bundle: Bundle): string {
  const header = { format: FORMAT, formatVersion: FORMAT_VERSION, savedBy: VERSION };
  return `${plainJson(redactUrls(JSON.stringify({ ...header, ...bundle })))}\n`;
}

export function decodeBundle(text: string, file: string): Bundle {
  const foreign = new CliError(`${file} is not a whydns bundle. Make one with "whydns bundle".`);
  const excess = findJsonExcess(text, MAX_VALUES);
  if (excess) throw new CliError(`${file} ${excess}, which no bundle does.`);
  let value: (Bundle & { format?: unknown; formatVersion: number }) | null;
  try {
    value = JSON.parse(text.replace(/^\uFEFF/, ''));
  } catch {
    throw text.slice(0, 100).includes(FORMAT)
      ? new CliError(`${file} is damaged: its JSON is broken or cut short.`)
      : foreign;
  }
  if (value?.format !== FORMAT) throw foreign;
  checkShape(z.object({ formatVersion: z.int().positive() }), value, file);
  if (value.formatVersion > FORMAT_VERSION || Number(value.evidence?.formatVersion) > EVIDENCE_FORMAT_VERSION) {
    throw new CliError(`${file} has a newer format than whydns ${VERSION} reads. Upgrade this command.`);
  }
  checkShape(CONTENT, value, file);
  return { report: asReport(value.report, `The report in ${file}`), evidence: value.evidence, request: value.request };
}
