import type { VNode } from 'preact';
import type { NetworkView } from '../../network.ts';
import { count } from '../parts/format.ts';
import { WORDS } from '../parts/look.ts';

interface NodeMapProps {
  tiles: NetworkView['map'];
  /** In the whole cluster, which may have more nodes than there are tiles. */
  nodeCount: number;
  onPick(node: string): void;
}

export function NodeMap({ tiles, nodeCount, onPick }: NodeMapProps): VNode {
  // One listener serves thousands of tiles.
  function pick({ target }: MouseEvent): void {
    if (target instanceof HTMLElement && target.dataset.node) onPick(target.dataset.node);
  }
  return (
    <div id="map" class="card padded">
      <h3>{tiles.length < nodeCount ? `The first ${count(tiles.length, 'node')} by name` : 'Every node, by name'}</h3>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: The search box reaches the same nodes, without a tab stop for each. */}
      <div class="map" role="img" aria-label={`A map of ${count(tiles.length, 'node')}`} onClick={pick}>
        {tiles.map(({ name, health }) => (
          <span key={name} class={`mark ${health}`} title={`${name}: ${WORDS[health]}`} data-node={name} />
        ))}
      </div>
    </div>
  );
}
