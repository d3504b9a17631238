import { describe } from './report.ts';
import type { Outcome, Scenario } from './scenario.ts';

/** Lines up rows as a Markdown table, which reads well in a terminal and can be pasted into the docs. */
function table(header: string[], rows: string[][]): string {
  const widths = header.map((title, column) => Math.max(title.length, ...rows.map((row) => row[column]?.length ?? 0)));
  const line = (cells: string[]) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(' | ')} |`;
  return [header, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}

const list = (items: string[]) => items.join(', ') || 'nothing';
const seconds = (value?: number) => value?.toFixed(1) ?? '';

export const resultOf = ({ failure, skipped }: Outcome) => (failure ? 'FAILED' : skipped ? 'skipped' : 'passed');

export const outcomeTable = (outcomes: Outcome[]) =>
  table(
    ['Scenario', 'Expected', 'Found', 'Verdict (s)', 'Clear (s)', 'Sweep (s)', 'Result'],
    outcomes.map((outcome) => [
      outcome.scenario,
      list(outcome.expected.map(describe)),
      list(outcome.found),
      seconds(outcome.verdictSeconds),
      seconds(outcome.clearSeconds),
      seconds(outcome.sweepSeconds),
      resultOf(outcome),
    ]),
  );

export const scenarioTable = (scenarios: Scenario[]) =>
  table(
    ['Scenario', 'Case', 'Expected', 'In CI'],
    scenarios.map(({ name, fault, expect, ci }) => [name, fault ?? '', list(expect.map(describe)), ci ? 'yes' : '']),
  );
