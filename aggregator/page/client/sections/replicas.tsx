import type { VNode } from 'preact';
import { loadWords } from '../../../../core/report/dns-load-words.ts';
import type { ReplicaView } from '../../network.ts';
import { count, number, total } from '../parts/format.ts';
import { WORDS } from '../parts/look.ts';
import { Mark } from '../parts/marks.tsx';

function Replica({ replica }: { replica: ReplicaView }): VNode {
  const { name, address, node, health, askers } = replica;
  const answers = `answers ${number(askers.ok)} of ${count(total(askers), 'node')}`;
  return (
    <li>
      <span class="line">
        <Mark look={health} label={WORDS[health]} />
        <strong>{name}</strong>
      </span>
      <span class="quiet">{node ? `${address} on ${node}` : address}</span>
      <span>{health === 'unknown' ? WORDS.unknown : answers}</span>
      <span class="quiet">{loadWords(replica)}</span>
    </li>
  );
}

export function Replicas({ replicas, replicaCount }: { replicas: ReplicaView[]; replicaCount: number }): VNode {
  return (
    <div id="replicas" class="card padded">
      <h3>
        {replicas.length < replicaCount
          ? `The worst ${replicas.length} of ${replicaCount} DNS replicas`
          : 'DNS replicas'}
      </h3>
      {replicas.length > 0 ? (
        <ul class="replicas">
          {replicas.map((replica) => (
            <Replica key={`${replica.name} ${replica.address}`} replica={replica} />
          ))}
        </ul>
      ) : (
        <p class="quiet">No ready replica is known.</p>
      )}
    </div>
  );
}
