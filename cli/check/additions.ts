// Adds to the report what was learnt about each name beyond its lookups.
import { addTo, distinct } from '../../core/basics/collections.ts';
import { plain } from '../../core/basics/text.ts';
import { list } from '../../core/basics/words.ts';
import type { NotChecked, Statement } from '../../core/cluster/statement.ts';
import { oneOffFinding } from '../../core/report/one-off-finding.ts';
import { NAMES_AT_ONCE } from './pace.ts';
import type { CheckReport, NameResult } from './results.ts';

export type Gap = Pick<NotChecked, 'check' | 'reason'>;

export interface NameFault extends Pick<Statement, 'summary' | 'evidence' | 'fix'> {
  code: string;
  info?: boolean;
}

export interface Addition {
  fault?: NameFault;
  facts?: Pick<NameResult, 'https' | 'certificateExpiresAt'>;
  remarks?: (string | undefined)[];
  gaps?: (Gap | undefined)[];
}

type Examine = (result: NameResult) => Promise<Addition>;

async function examineAll(names: NameResult[], examine: Examine): Promise<Map<NameResult, Addition>> {
  const additions = new Map<NameResult, Addition>();
  // The workers share one iterator, so each name is taken once.
  const waiting = names.values();
  async function work(): Promise<void> {
    for (const result of waiting) additions.set(result, await examine(result));
  }
  await Promise.all(Array.from({ length: NAMES_AT_ONCE }, work));
  return additions;
}

export async function withAdditions(
  report: CheckReport,
  applies: (result: NameResult) => boolean,
  examine: Examine,
): Promise<CheckReport> {
  const additions = await examineAll(report.names.filter(applies), examine);
  const findings = [...report.findings];
  const remarked = new Map<string, string[]>();
  const unchecked = new Map<string, NotChecked>();
  const names = report.names.map((result): NameResult => {
    const { name } = result;
    const { fault, facts, remarks = [], gaps = [] } = additions.get(result) ?? {};
    for (const remark of distinct(remarks)) addTo(remarked, remark, name);
    for (const { check, reason } of distinct(gaps)) {
      const known = unchecked.get(reason)?.names ?? [];
      unchecked.set(reason, { check, reason: plain(reason), nodes: [], names: distinct([...known, name]) });
    }
    if (!fault) return { ...result, ...facts };
    // Only a name's first broken link counts.
    const counts = !fault.info && result.status !== 'failing';
    const statement: Statement = {
      ...fault,
      severity: counts ? 'warning' : 'info',
      subject: name,
      names: [name],
      tenant: {},
    };
    findings.push(oneOffFinding(fault.code, statement, report));
    return counts ? { ...result, ...facts, status: 'failing', code: fault.code } : { ...result, ...facts };
  });
  return {
    ...report,
    names,
    findings: findings.toSorted((a, b) => +(a.severity === 'info') - +(b.severity === 'info')),
    remarks: [...report.remarks, ...[...remarked].map(([remark, about]) => plain(`${list(about)}: ${remark}`))],
    notChecked: [...report.notChecked, ...unchecked.values()],
  };
}
