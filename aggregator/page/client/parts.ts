// Small pieces that several sections use.
import type { Severity } from '../../../core/cluster/statement.ts';
import type { Health, Tally } from '../health.ts';
import { type Child, h } from './dom.ts';

export type Look = Health | 'none' | 'info';

const MAX_CHIPS = 12;
const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
});

export const WORDS: Record<Look, string> = {
  failing: 'failing',
  suspect: 'partly failing',
  unknown: 'not checked',
  ok: 'healthy',
  none: 'does not apply',
  info: 'info',
};

export const LOOK_OF: Record<Severity, Look> = { critical: 'failing', warning: 'suspect', info: 'info' };

export const number = (amount: number): string => amount.toLocaleString('en');
export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
export const total = ({ failing, suspect, unknown, ok }: Tally): number => failing + suspect + unknown + ok;
export const between = (from: string, to: string): number => Date.parse(to) - Date.parse(from);

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export function time(iso: string): HTMLElement {
  return h('time', { datetime: iso, title: iso }, Number.isNaN(Date.parse(iso)) ? iso : CLOCK.format(new Date(iso)));
}

/** Each look has its own sign as well as its colour. Without a label, the text beside it must say the same. */
export function mark(look: Look, label?: string): HTMLElement {
  return h(`span.mark.${look}`, label ? { role: 'img', 'aria-label': label, title: label } : { 'aria-hidden': 'true' });
}

export const marked = (look: Look, text: string): HTMLElement => h('span.marked', {}, mark(look), text);

export const badge = (severity: Severity): HTMLElement =>
  h(`span.badge.${LOOK_OF[severity]}`, {}, mark(LOOK_OF[severity]), severity);

/** Counts the states that occur, and so doubles as the key to their signs. */
export function legend(tally: Tally, words: Record<Look, string> = WORDS): HTMLElement {
  const present = (Object.keys(tally) as Health[]).filter((health) => tally[health] > 0);
  return h(
    'span.legend',
    {},
    present.map((health) => marked(health, `${number(tally[health])} ${words[health]}`)),
  );
}

export function chips(names: string[]): Child {
  const all = [...new Set(names)];
  const more = all.length - MAX_CHIPS;
  return [
    all.slice(0, MAX_CHIPS).map((name) => [h('code.chip', {}, name), ' ']),
    more > 0 && `and ${number(more)} more`,
  ];
}

export function section(id: string, title: string, aside: Child, ...body: Child[]): HTMLElement {
  return h(
    'section',
    { id, tabindex: -1, 'aria-labelledby': `${id}-title` },
    h('div.heading', {}, h('h2', { id: `${id}-title` }, title), aside),
    body,
  );
}

export const empty = (text: string): HTMLElement => h('p.empty', {}, text);

export const searchBox = (name: string, label: string, value: string): HTMLElement =>
  h('input', { id: `search-${name}`, type: 'search', name, value, placeholder: label, 'aria-label': label });

export function cutShort(shown: number, matching: number, noun: string): Child {
  return (
    shown < matching &&
    h('p.quiet', {}, `Showing ${shown} of ${count(matching, noun)}, worst first. Search for the others.`)
  );
}

export function table(headings: string[], rows: Child[][]): HTMLElement {
  const cells = (tag: string, row: Child[]): HTMLElement =>
    h(
      'tr',
      {},
      row.map((cell) => h(tag, {}, cell)),
    );
  return h(
    'table',
    {},
    h('thead', {}, cells('th', headings)),
    h(
      'tbody',
      {},
      rows.map((row) => cells('td', row)),
    ),
  );
}
