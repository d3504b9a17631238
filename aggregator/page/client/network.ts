import type { Health, Tally } from '../health.ts';
import type { NetworkView, NodeView, ReplicaView } from '../network.ts';
import type { Path, PathKind } from '../paths.ts';
import { type Child, h } from './dom.ts';
import { count, empty, legend, mark, marked, number, searchBox, section, table, total, WORDS } from './parts.ts';

const KINDS: [PathKind, string][] = [
  ['pod', 'Pod network'],
  ['host', 'Host network'],
  ['dns', 'To DNS replicas'],
];
// Up to this many, healthy nodes get rows too. Beyond it the rows are the worst, and the map has the rest.
const MAX_ROWS = 8;
const PATH_WORDS = { ...WORDS, suspect: 'failed lately' };

function verdict(tally: Tally): string {
  const all = number(total(tally));
  if (tally.failing > 0) return `${number(tally.failing)} of ${all} fail`;
  if (tally.suspect > 0) return `${number(tally.suspect)} of ${all} failed lately`;
  return tally.ok > 0 ? `${number(tally.ok)} of ${all} pass` : 'not checked';
}

function pathCell(path: Path | undefined): Child {
  if (!path) return marked('none', 'not probed');
  const passing = path.rttMs === undefined ? 'passes' : `passes, ${path.rttMs.toFixed(1)} ms`;
  return marked(path.health, path.health === 'ok' ? passing : path.faults.join(', ') || WORDS.unknown);
}

/** Pod and host side by side, since their contrast tells the overlay from the network beneath it. */
function pathTables(paths: Path[]): Child {
  const label = ({ from, to }: Path): string => `${from} → ${to}`;
  const echoes = paths.filter(({ kind }) => kind !== 'dns');
  const queries = paths.filter(({ kind }) => kind === 'dns');
  const cell = (pair: string, kind: PathKind): Child =>
    pathCell(echoes.find((path) => path.kind === kind && label(path) === pair));
  const pairs = [...new Set(echoes.map(label))].map((pair) => [pair, cell(pair, 'pod'), cell(pair, 'host')]);
  if (paths.length === 0) return h('p.quiet', {}, 'No path to or from this node is probed.');
  return [
    pairs.length > 0 && table(['Pair', 'Pod network', 'Host network'], pairs),
    queries.length > 0 &&
      table(
        ['To replica', 'Query'],
        queries.map((path) => [path.to, pathCell(path)]),
      ),
  ];
}

function nodeRow({ name, health, blamed, gap, tallies, paths }: NodeView, index: number): HTMLElement {
  const cells = KINDS.map(([kind, title]) => {
    const marks = paths.filter((path) => path.kind === kind).map((path) => mark(path.health));
    return h('span.cell', {}, h('span.label', {}, `${title} `), h('span.strip', {}, marks), verdict(tallies[kind]));
  });
  const notes = [blamed && h('span.tag', {}, 'blamed'), gap && h('span.quiet', {}, gap)];
  return h(
    'details.row.node',
    { 'data-key': name, open: index === 0 && health === 'failing' },
    h('summary.grid', {}, h('span.line', {}, mark(health, WORDS[health]), h('strong', {}, name), notes), cells),
    h('div.body.columns', {}, pathTables(paths)),
  );
}

function nodeRows({ nodes, matching, tally }: NetworkView, searching: boolean): Child {
  const all = searching || matching <= MAX_ROWS;
  const shown = all ? nodes : nodes.filter(({ health }) => health !== 'ok').slice(0, MAX_ROWS);
  const more = (all ? matching : total(tally) - tally.ok) - shown.length;
  if (shown.length === 0) return searching && empty('No node matches.');
  const head = h(
    'div.grid.head',
    { 'aria-hidden': 'true' },
    ['Node', ...KINDS.map(([, title]) => title)].map((title) => h('span', {}, title)),
  );
  return [
    h('div.card', { id: 'nodes' }, head, shown.map(nodeRow)),
    more > 0 &&
      h(
        'p.quiet',
        {},
        `And ${number(more)} more${all ? '' : ' that are not healthy'}. Search for one to see its paths.`,
      ),
  ];
}

/** The search box reaches the same nodes by keyboard, without a tab stop for each. */
function nodeMap({ map, tally }: NetworkView): HTMLElement {
  const tile = ({ name, health }: { name: string; health: Health }): HTMLElement =>
    h(`span.mark.${health}`, { title: `${name}: ${WORDS[health]}`, 'data-node': name });
  return h(
    'div.card.padded',
    { id: 'map' },
    h('h3', {}, map.length < total(tally) ? `The first ${count(map.length, 'node')} by name` : 'Every node, by name'),
    h('div.map', { role: 'img', 'aria-label': `A map of ${count(map.length, 'node')}` }, map.map(tile)),
  );
}

function replicaCard({ name, address, node, health, askers }: ReplicaView): HTMLElement {
  const answers = `answers ${number(askers.ok)} of ${count(total(askers), 'node')}`;
  return h(
    'li',
    { 'data-key': name },
    h('span.line', {}, mark(health, WORDS[health]), h('strong', {}, name)),
    h('span.quiet', {}, `${address}${node ? ` on ${node}` : ''}`),
    h('span', {}, health === 'unknown' ? WORDS.unknown : answers),
  );
}

function replicaList({ replicas, replicaCount }: NetworkView): HTMLElement {
  return h(
    'div.card.padded',
    { id: 'replicas' },
    h(
      'h3',
      {},
      replicas.length < replicaCount ? `The worst ${replicas.length} of ${replicaCount} DNS replicas` : 'DNS replicas',
    ),
    replicas.length > 0
      ? h('ul.replicas', {}, replicas.map(replicaCard))
      : h('p.quiet', {}, 'No ready replica is known.'),
  );
}

export function networkSection(network: NetworkView, search: string): HTMLElement {
  const { tally, paths } = network;
  if (total(tally) === 0) return section('network', 'Nodes', undefined, empty('No node is known yet.'));
  const large = total(tally) > MAX_ROWS;
  const totals = KINDS.map(([kind, title]) =>
    h(
      'div.card.padded',
      {},
      h('h3', {}, `${title}: ${count(total(paths[kind]), 'path')}`),
      legend(paths[kind], PATH_WORDS),
    ),
  );
  return section(
    'network',
    'Nodes',
    [legend(tally), (large || search !== '') && searchBox('nodes', 'Search nodes', search)],
    large && h('div.totals', { id: 'totals' }, totals),
    nodeRows(network, search.trim() !== ''),
    large && nodeMap(network),
    replicaList(network),
  );
}
