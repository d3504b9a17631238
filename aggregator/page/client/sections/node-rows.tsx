import type { VNode } from 'preact';
import type { Tally } from '../../health.ts';
import type { NetworkView, NodeView } from '../../network.ts';
import { Fold } from '../parts/fold.tsx';
import { number, total } from '../parts/format.ts';
import { Empty } from '../parts/list-notes.tsx';
import { WORDS } from '../parts/look.ts';
import { Mark } from '../parts/marks.tsx';
import { PATH_KINDS } from './path-kinds.ts';
import { PathTables } from './path-tables.tsx';

// Up to this many, healthy nodes get rows too. Beyond it the rows are the worst, and the map has the rest.
export const MAX_ROWS = 8;

export const nodeAnchor = (name: string): string => `node/${name}`;

function verdict(tally: Tally): string {
  const all = number(total(tally));
  if (tally.failing > 0) return `${number(tally.failing)} of ${all} fail`;
  if (tally.suspect > 0) return `${number(tally.suspect)} of ${all} failed lately`;
  return tally.ok > 0 ? `${number(tally.ok)} of ${all} pass` : 'not checked';
}

function NodeRow({ node, openAtFirst }: { node: NodeView; openAtFirst: boolean }): VNode {
  const { name, health, blamed, blamedFor, onlyReplica, gap, tallies, paths } = node;
  return (
    <Fold subject={name} anchor={nodeAnchor(name)} class="row node" openAtFirst={openAtFirst}>
      <summary class="grid">
        <span class="line">
          <Mark look={health} label={WORDS[health]} />
          <strong>{name}</strong>
          {blamed && <span class="tag">{onlyReplica ? 'its DNS replica is blamed' : 'blamed'}</span>}
          {blamed && <span class="quiet">{blamedFor.join(', ')}</span>}
          {gap && <span class="quiet">{gap}</span>}
        </span>
        {PATH_KINDS.map(({ kind, title }) => (
          <span key={kind} class="cell">
            <span class="label">{`${title} `}</span>
            <span class="strip">
              {paths
                .filter((path) => path.kind === kind)
                .map((path) => (
                  <Mark look={path.health} />
                ))}
            </span>
            {verdict(tallies[kind])}
          </span>
        ))}
      </summary>
      <div class="body columns">
        <PathTables paths={paths} />
      </div>
    </Fold>
  );
}

export function NodeRows({ network, searching }: { network: NetworkView; searching: boolean }): VNode | null {
  const { nodes, matching, tally } = network;
  const all = searching || matching <= MAX_ROWS;
  const shown = all ? nodes : nodes.filter(({ health }) => health !== 'ok').slice(0, MAX_ROWS);
  const more = (all ? matching : total(tally) - tally.ok) - shown.length;
  if (shown.length === 0) return searching ? <Empty>No node matches.</Empty> : null;
  return (
    <>
      <div id="nodes" class="card">
        <div class="grid head" aria-hidden="true">
          <span>Node</span>
          {PATH_KINDS.map(({ kind, title }) => (
            <span key={kind}>{title}</span>
          ))}
        </div>
        {shown.map((node, index) => (
          <NodeRow key={node.name} node={node} openAtFirst={index === 0 && node.health === 'failing'} />
        ))}
      </div>
      {more > 0 && (
        <p class="quiet">{`And ${number(more)} more${all ? '' : ' that are not healthy'}. Search for one to see its paths.`}</p>
      )}
    </>
  );
}
