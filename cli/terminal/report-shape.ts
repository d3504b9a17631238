// A report from a ConfigMap, a file or another release is checked before anything rests on it.
import { z } from 'zod';
import { checkedList } from '../../core/basics/checked-list.ts';
import type { Report } from '../../core/report/report.ts';
import { CliError } from './exit.ts';

const texts = checkedList(z.string());
const time = z.iso.datetime();
const status = z.enum(['healthy', 'degraded', 'unknown']);
const severity = z.enum(['critical', 'warning', 'info']);

export const FINDING = z.object({
  id: z.string(),
  code: z.string(),
  severity,
  muted: z.object({ reason: z.string(), until: time.optional(), severity }).optional(),
  scope: z.enum(['cluster', 'tenant']),
  nodes: texts,
  names: texts,
  summary: z.string(),
  evidence: texts,
  fix: z.string(),
  commands: texts.optional(),
  since: time,
  confirmedAt: time,
});

const REPORT = z.object({
  generatedAt: time,
  status,
  checked: z.string().optional(),
  doubts: texts.optional(),
  asked: checkedList(
    z.object({
      kind: z.enum(['node', 'name', 'namespace']),
      name: z.string(),
      status,
      summary: z.string(),
      advice: z.string().optional(),
      resolvedTo: texts.optional(),
      findings: texts,
    }),
  ).optional(),
  agents: z.object({ expected: z.number(), reporting: z.number() }),
  network: z
    .object({ plugin: z.string(), tunnel: z.string(), needs: z.string(), proxy: z.string(), proxyMode: z.string() })
    .partial()
    .optional(),
  findings: checkedList(FINDING),
  notChecked: checkedList(z.object({ check: z.string(), reason: z.string(), nodes: texts, names: texts })),
});

/** `what` begins the error's sentence. */
export function checkShape(shape: z.ZodType, value: unknown, what: string): void {
  const issue = shape.safeParse(value).error?.issues[0];
  if (issue)
    throw new CliError(`${what} is damaged: ${[issue.path.join('.'), issue.message].filter(Boolean).join(': ')}`);
}

/** Gives the value itself, so that fields from a later release survive. */
export function asReport(value: unknown, what = "The aggregator's report"): Report {
  checkShape(REPORT, value, what);
  return value as Report;
}
