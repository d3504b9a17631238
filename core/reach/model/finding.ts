import { plain } from '../../basics/text.ts';
import type { NotChecked, Statement } from '../../cluster/statement.ts';
import type { Finding } from '../../report/finding.ts';
import type { Measurement } from './measurement.ts';
import type { Path } from './result.ts';

/** A finding that exists only in this answer, worded as a report's are. */
export function reachFinding(
  code: string,
  statement: Statement,
  { generatedAt }: Pick<Measurement, 'generatedAt'>,
): Finding {
  const { subject, severity, tenant, nodes = [], names = [] } = statement;
  return {
    id: plain(subject ? `${code}/${subject}` : code),
    code,
    severity,
    scope: tenant ? 'tenant' : 'cluster',
    namespace: tenant?.namespace,
    objects: tenant?.objects,
    nodes: nodes.map((node) => plain(node)),
    names: names.map((name) => plain(name)),
    summary: plain(statement.summary),
    evidence: statement.evidence.map((line) => plain(line)),
    fix: plain(statement.fix, 2000),
    runbook: `docs/causes/${code}.md`,
    since: generatedAt,
    confirmedAt: generatedAt,
  };
}

export function unchecked(check: string, reason: string): NotChecked {
  return { check, reason: plain(reason), nodes: [], names: [] };
}

export function unreadPods(check: string, { facts }: Path): NotChecked {
  const why = facts
    ? 'You may not read the pods, or there are too many.'
    : "Reading pods takes the caller's own credentials.";
  return unchecked(check, why);
}
