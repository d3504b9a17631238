import type { RunningSweep } from '../../../core/loop/sweeps.ts';
import type { Report } from '../../../core/report/report.ts';
import { post, Refusal, read } from './api.ts';
import { type Child, h } from './dom.ts';
import { findingCards, gapList } from './findings.ts';
import { count, marked, number, section, time } from './parts.ts';
import type { Sweep } from './state.ts';
import { headlineOfReport } from './status.ts';

const PROGRESS_EVERY_MS = 300;

/** Sweeps everything, or one name. `show` hears of each step. */
export async function runSweep(name: string, show: (sweep: Sweep) => void): Promise<void> {
  const id = `page-${Math.random().toString(36).slice(2)}`;
  let ended = false;

  async function followProgress(): Promise<void> {
    while (!ended) {
      await new Promise((resolve) => setTimeout(resolve, PROGRESS_EVERY_MS));
      // A lost connection fails the sweep's own request too, which says so.
      const answer = await read<{ running: RunningSweep[] }>('sweeps').catch(() => undefined);
      const progress = answer?.running.find((each) => each.id === id);
      if (progress && !ended) show({ kind: 'running', progress });
    }
  }

  show({ kind: 'running' });
  void followProgress();
  try {
    show({ kind: 'done', id, name, report: await post<Report>(`sweeps?id=${id}`, name ? { names: [name] } : {}) });
  } catch (error) {
    const reason =
      error instanceof Refusal ? error.message.replace(/^names\[0\]: /, '') : 'The aggregator did not answer.';
    show({ kind: 'failed', reason });
  } finally {
    ended = true;
  }
}

/** The button is never `disabled`, which would drop its focus. */
export function sweepForm(available: boolean): HTMLElement {
  const label = 'Host, Service or node (optional)';
  return h(
    'form.line',
    { id: 'start-sweep' },
    h('input', { name: 'name', placeholder: label, 'aria-label': label, autocomplete: 'off', spellcheck: 'false' }),
    h('button', { 'aria-disabled': String(!available) }, 'Sweep now'),
  );
}

function progressView(progress: RunningSweep | undefined): HTMLElement {
  const { done = 0, planned = 0, undecided = 0 } = progress ?? {};
  const confirming = undecided > 0 ? `, confirming ${count(undecided, 'failure')}` : '';
  return h(
    'div',
    {},
    h('p', {}, planned > 0 ? `${number(done)} of ${count(planned, 'probe')} done${confirming}` : 'Starting the sweep'),
    h('progress', { 'aria-label': 'Sweep', max: planned + undecided || 1, value: planned > 0 && done }),
  );
}

function resultView(report: Report, name: string): HTMLElement {
  const { look, title, detail } = headlineOfReport(report);
  const probes = Object.values(report.coverage).reduce((sum, { checked }) => sum + checked, 0);
  const scope = `${count(probes, 'probe')}${name && `, with ${name}`}, at `;
  return h('p.line', {}, marked(look, `${title}. ${detail}.`), h('span.when', {}, scope, time(report.generatedAt)));
}

export function sweepSection(sweep: Sweep): Child {
  if (sweep.kind === 'idle') return undefined;
  const outcome = [
    sweep.kind === 'done' && resultView(sweep.report, sweep.name),
    sweep.kind === 'failed' && h('p', {}, marked('unknown', `No result: ${sweep.reason}`)),
  ];
  return section(
    'sweep',
    'Sweep',
    sweep.kind !== 'running' && h('button.plain', { id: 'dismiss-sweep' }, 'Dismiss'),
    h(
      'div.card.padded',
      {},
      sweep.kind === 'running' && progressView(sweep.progress),
      h('div', { id: 'sweep-result', role: 'status' }, outcome),
    ),
    sweep.kind === 'done' &&
      h(
        'div',
        { 'data-key': sweep.id },
        findingCards(sweep.report.findings, sweep.report.generatedAt, sweep.name ? 1 : 0),
        sweep.report.notChecked.length > 0 && gapList(sweep.report),
      ),
  );
}
