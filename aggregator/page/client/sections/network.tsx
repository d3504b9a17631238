import type { VNode } from 'preact';
import type { NetworkView } from '../../network.ts';
import { count, total } from '../parts/format.ts';
import { Empty } from '../parts/list-notes.tsx';
import { WORDS } from '../parts/look.ts';
import { Legend } from '../parts/marks.tsx';
import { type Searchable, SearchBox } from '../parts/search-box.tsx';
import { Section } from '../parts/section.tsx';
import { useReveal } from '../parts/use-reveal.ts';
import { NodeMap } from './node-map.tsx';
import { MAX_ROWS, NodeRows, nodeAnchor } from './node-rows.tsx';
import { PATH_KINDS } from './path-kinds.ts';
import { Replicas } from './replicas.tsx';

const PATH_WORDS = { ...WORDS, suspect: 'failed lately' };

function PathTotals({ paths }: { paths: NetworkView['paths'] }): VNode {
  return (
    <div id="totals" class="totals">
      {PATH_KINDS.map(({ kind, title }) => (
        <div key={kind} class="card padded">
          <h3>{`${title}: ${count(total(paths[kind]), 'path')}`}</h3>
          <Legend tally={paths[kind]} words={PATH_WORDS} />
        </div>
      ))}
    </div>
  );
}

export function NetworkSection({ network, search, onSearch }: { network: NetworkView } & Searchable): VNode {
  const reveal = useReveal();
  const nodeCount = total(network.tally);
  if (nodeCount === 0)
    return (
      <Section id="network" title="Nodes">
        <Empty>No node is known yet.</Empty>
      </Section>
    );

  function pick(node: string): void {
    onSearch(node);
    reveal(nodeAnchor(node));
  }

  const large = nodeCount > MAX_ROWS;
  const aside = (
    <>
      <Legend tally={network.tally} />
      {(large || search !== '') && <SearchBox name="nodes" label="Search nodes" search={search} onSearch={onSearch} />}
    </>
  );
  return (
    <Section id="network" title="Nodes" aside={aside}>
      {large && <PathTotals paths={network.paths} />}
      <NodeRows network={network} searching={search.trim() !== ''} />
      {large && <NodeMap tiles={network.map} nodeCount={nodeCount} onPick={pick} />}
      <Replicas replicas={network.replicas} replicaCount={network.replicaCount} />
    </Section>
  );
}
