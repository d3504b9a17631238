import type { Step } from '../host-steps.ts';
import type { HostsView, HostView } from '../hosts.ts';
import { h } from './dom.ts';
import { between, cutShort, empty, legend, mark, searchBox, section, span, total, WORDS } from './parts.ts';

const HOST_WORDS = { ...WORDS, suspect: 'being confirmed' };

function stepBox({ name, health, lines }: Step): HTMLElement {
  return h(
    `li.${health}`,
    {},
    h('span.line', {}, mark(health), h('strong', {}, name), health !== 'ok' && h('span.quiet', {}, HOST_WORDS[health])),
    lines.map((line) => h('p', {}, line)),
  );
}

function hostRow(host: HostView, now: string, open: boolean): HTMLElement {
  const { name, namespace, health, checkedAt, problem, steps } = host;
  const links = steps.map((step) => h('span.marked', {}, mark(step.health, HOST_WORDS[step.health]), step.name));
  return h(
    'details.row.host',
    { 'data-key': name, open },
    h(
      'summary',
      {},
      h(
        'span.line',
        {},
        mark(health, HOST_WORDS[health]),
        h('strong', {}, name),
        h('span.quiet', {}, namespace),
        h('span.links', {}, links),
      ),
    ),
    h(
      'div.body',
      {},
      h('ol.chain', {}, steps.map(stepBox)),
      problem && [
        h('p', {}, h('code.code', {}, problem.code), ` ${problem.summary}`),
        h('p', {}, h('strong', {}, 'Fix: '), problem.fix),
      ],
      h('p.quiet', {}, checkedAt ? `Probed ${span(between(checkedAt, now))} ago.` : 'It has not been probed.'),
    ),
  );
}

export function hostsSection({ tally, matching, hosts }: HostsView, now: string, search: string): HTMLElement {
  if (total(tally) === 0)
    return section(
      'hosts',
      'Ingress hosts',
      undefined,
      empty('No Ingress, route or Certificate with a host is known.'),
    );
  const rows = hosts.map((host, index) => hostRow(host, now, index === 0 && host.health === 'failing'));
  return section(
    'hosts',
    'Ingress hosts',
    [legend(tally, HOST_WORDS), searchBox('hosts', 'Search hosts or namespaces', search)],
    rows.length > 0
      ? h('div.card', {}, rows)
      : empty('No host matches. To check a name that is in no object, sweep it.'),
    cutShort(hosts.length, matching, 'host'),
  );
}
