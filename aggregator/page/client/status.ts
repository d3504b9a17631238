// The headline, which never shows an old or paused report as the present.
import type { Report } from '../../../core/report/report.ts';
import { type Child, h } from './dom.ts';
import { count, type Look, mark, number, span, time } from './parts.ts';
import { isPaused, isStale, type State } from './state.ts';

export interface Headline {
  look: Look;
  title: string;
  detail?: string;
  /** What is below is not the present. */
  outdated?: boolean;
}

export function headlineOfReport({ status, findings }: Report): Headline {
  const serious = findings.filter(({ severity }) => severity !== 'info');
  const cluster = serious.filter(({ scope }) => scope === 'cluster');
  const muted = findings.filter((finding) => finding.muted).length;
  const counts = [
    cluster.length > 0 && count(cluster.length, 'cluster finding'),
    serious.length > cluster.length && count(serious.length - cluster.length, 'tenant finding'),
    muted > 0 && count(muted, 'muted finding'),
  ];
  const detail = counts.filter(Boolean).join(', ') || 'No finding above info';
  if (status === 'healthy') return { look: 'ok', title: 'The cluster is healthy', detail };
  if (status === 'unknown') return { look: 'unknown', title: 'Cannot tell yet', detail };
  const look = cluster.some(({ severity }) => severity === 'critical') ? 'failing' : 'suspect';
  return { look, title: 'The cluster is degraded', detail };
}

export function headlineOf(state: State): Headline {
  const { link, data, freshAt } = state;
  const outdated = (title: string, detail: string): Headline => ({ look: 'unknown', title, detail, outdated: true });
  const age = data ? ` What is below is ${span(Date.now() - freshAt)} old.` : '';
  if (link.kind === 'locked') return { look: 'unknown', title: 'The API token is needed' };
  if (link.kind === 'cut') return outdated('Cut off from the aggregator', `${link.reason} Trying again.${age}`);
  if (!data) return { look: 'unknown', title: 'Connecting' };
  if (isStale(state)) return outdated('This report is stale', `No newer one has come from the aggregator.${age}`);
  if (isPaused(data.report))
    return outdated(
      'Probing is paused',
      "Findings stand as they were. Set paused: false in whydns's config to resume.",
    );
  return headlineOfReport(data.report);
}

export function statusView({ look, title, detail }: Headline, report: Report | undefined): HTMLElement {
  const facts = report && [
    `${number(report.agents.reporting)} of ${count(report.agents.expected, 'agent')} reporting`,
    report.notChecked.length > 0 && [
      ' · ',
      h('a', { href: '#not-checked' }, `${report.notChecked.length} not checked`),
    ],
    [' · as of ', time(report.generatedAt)],
  ];
  return h(
    'div.status',
    {},
    mark(look),
    h('div', {}, h('h1', { 'aria-live': 'polite' }, title), h('p', {}, detail), h('p.quiet', {}, facts)),
  );
}

export function tokenForm(refused: boolean): Child {
  const command = "kubectl -n whydns get secret whydns-keys -o jsonpath='{.data.api-token}' | base64 -d";
  return h(
    'form.card.padded',
    { id: 'token' },
    h('p', {}, 'Paste the token that this prints. It is kept for this tab only.'),
    h('p', {}, h('code.chip', {}, command)),
    h(
      'div.line',
      {},
      h('input', {
        name: 'token',
        type: 'password',
        'aria-label': 'API token',
        autocomplete: 'off',
        required: true,
        // Anything else cannot be sent in a header.
        pattern: '\\s*[!-~]+\\s*',
      }),
      h('button', {}, 'Continue'),
    ),
    refused && h('p.note', { role: 'alert' }, 'The aggregator refused that token.'),
  );
}
