import type { Finding, Report } from '../../../core/report/report.ts';
import type { EndedFinding } from '../../../core/report/stored-state.ts';
import { type Child, h } from './dom.ts';
import { badge, between, chips, cutShort, empty, LOOK_OF, mark, searchBox, section, span, time } from './parts.ts';
import { isPaused } from './state.ts';

const MAX_SHOWN = 30;
const OPEN_AT_FIRST = 3;
const SEARCHABLE_FROM = 8;
const UNCONFIRMED_AFTER_MS = 30_000;

function details({ evidence, fix, runbook }: Finding, ...notes: Child[]): HTMLElement {
  return h(
    'div.body',
    {},
    notes,
    h(
      'div.columns',
      {},
      h(
        'div',
        {},
        h('h3', {}, 'Evidence'),
        h(
          'ul',
          {},
          evidence.map((line) => h('li', {}, line)),
        ),
      ),
      h('div.fix', {}, h('h3', {}, 'Fix'), h('p', {}, fix), h('p.quiet', {}, 'Runbook: ', h('code', {}, runbook))),
    ),
  );
}

function findingCard(finding: Finding, now: string, open: boolean): HTMLElement {
  const { id, code, severity, muted, scope, namespace, nodes, names, summary, since, confirmedAt } = finding;
  const unconfirmedMs = between(confirmedAt, now);
  const unconfirmed = unconfirmedMs > UNCONFIRMED_AFTER_MS;
  const blamed = [...nodes, ...names];
  return h(
    `details.card.finding.${LOOK_OF[severity]}`,
    { 'data-key': id, open },
    h(
      'summary',
      {},
      h(
        'span.line',
        {},
        badge(severity),
        h('code.code', {}, code),
        scope === 'tenant' && h('span.tag', {}, namespace ? `namespace ${namespace}` : 'tenant'),
        muted && h('span.tag', {}, `muted, else ${muted.severity}`),
        unconfirmed && h('span.tag', {}, 'unconfirmed'),
        h('span.when', {}, 'since ', time(since), ` (${span(between(since, now))})`),
      ),
      h('span.statement', {}, summary),
      blamed.length > 0 && h('span.quiet', {}, 'Blames ', chips(blamed)),
    ),
    details(
      finding,
      muted && h('p.note', {}, 'Muted', muted.until && [' until ', time(muted.until)], `: ${muted.reason}`),
      unconfirmed &&
        h('p.note', {}, `Last confirmed ${span(unconfirmedMs)} ago. It stays open until a probe succeeds again.`),
    ),
  );
}

export function findingCards(findings: Finding[], now: string, openAtFirst: number): Child {
  return findings
    .slice(0, MAX_SHOWN)
    .map((finding, index) => findingCard(finding, now, index < openAtFirst && finding.severity !== 'info'));
}

function whyNone(report: Report): string {
  if (isPaused(report)) return 'No findings, but nothing is being probed.';
  return report.status === 'healthy'
    ? 'No open findings.'
    : 'No findings so far, but too little is known to call the cluster healthy. See what is not checked.';
}

export function findingsSection(report: Report, typed: string): HTMLElement {
  const search = typed.trim().toLowerCase();
  const matching = report.findings.filter(({ code, namespace = '', nodes, names }) =>
    [code, namespace, ...nodes, ...names].some((text) => text.includes(search)),
  );
  return section(
    'findings',
    'Findings',
    (typed !== '' || report.findings.length >= SEARCHABLE_FROM) && searchBox('findings', 'Search findings', typed),
    findingCards(matching, report.generatedAt, OPEN_AT_FIRST),
    matching.length === 0 && empty(search ? 'No finding matches.' : whyNone(report)),
    cutShort(MAX_SHOWN, matching.length, 'finding'),
  );
}

export function gapList({ notChecked }: Report): HTMLElement {
  const rows = notChecked
    .slice(0, MAX_SHOWN)
    .map(({ check, reason, nodes, names }) =>
      h(
        'li',
        {},
        mark('unknown'),
        h('span', {}, h('strong', {}, `${check}: `), `${reason} `, chips([...nodes, ...names])),
      ),
    );
  const more = notChecked.length - MAX_SHOWN;
  return h('ul.card.gaps', {}, rows, more > 0 && h('li', {}, `and ${more} more, in api/v1/report`));
}

export function notCheckedSection(report: Report): Child {
  return report.notChecked.length > 0 && section('not-checked', 'Not checked', undefined, gapList(report));
}

function endedRow(finding: EndedFinding): HTMLElement {
  const { id, code, severity, nodes, names, summary, since, until } = finding;
  return h(
    'details.row',
    { 'data-key': `${id} ${since} ${until}` },
    h(
      'summary',
      {},
      h(
        'span.line',
        {},
        badge(severity),
        h('code.code', {}, code),
        h('span', {}, chips([...nodes, ...names])),
        h('span.when', {}, time(since), ' to ', time(until), ` (${span(between(since, until))})`),
      ),
    ),
    details(finding, h('p', {}, summary)),
  );
}

export function historySection(history: EndedFinding[]): HTMLElement {
  const body = history.length > 0 ? h('div.card', {}, history.map(endedRow)) : empty('No finding has ended yet.');
  return section('history', 'Recently ended', undefined, body);
}
