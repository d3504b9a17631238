import { shownCommands } from '../basics/shell.ts';
import { plain } from '../basics/text.ts';
import type { Statement } from '../cluster/statement.ts';
import type { Finding } from './finding.ts';

/** A finding that exists only in one answer, worded as a report's are. */
export function oneOffFinding(code: string, statement: Statement, { generatedAt }: { generatedAt: string }): Finding {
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
    commands: shownCommands(statement.commands),
    runbook: `docs/causes/${code}.md`,
    since: generatedAt,
    confirmedAt: generatedAt,
  };
}
