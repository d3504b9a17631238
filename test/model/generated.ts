// Generated clusters with none, one or two faults. MODEL_CASES plays more of them, and MODEL_SEED others.
import { SEED } from './model.ts';
import { areUnrelated, PLANTS } from './planted.ts';
import { createRandom } from './random.ts';

const [FEWEST_NODES, MOST_NODES] = [3, 200];

function generate(seed) {
  const random = createRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  // Mostly small, where there is least to contrast. The first case of a run is the largest.
  const nodes =
    seed % 1000 === 0 ? MOST_NODES : Math.round(FEWEST_NODES * (MOST_NODES / FEWEST_NODES) ** (random() ** 2));
  const anyNode = () => `n${1 + below(nodes)}`;
  const replicas = Array.from({ length: nodes > 30 ? 4 : 2 }, (_, index) => `n${index + 1}`);
  const aggregator = anyNode();
  const rotationSeconds = nodes > 10 ? nodes : 0;

  const planted = [];
  const wanted = [1, 2, 2, 1, 2, 0][seed % 6];
  let node = anyNode();
  while (planted.length < wanted) {
    // Often where it hurts most: at the first fault's node, a replica, or the aggregator.
    node = [node, anyNode(), replicas[below(replicas.length)], aggregator][below(4)];
    const plant = PLANTS[below(PLANTS.length)]({
      node,
      hasReplica: replicas.includes(node),
      hasAggregator: node === aggregator,
      rotationSeconds,
    });
    if (!plant || (plant.blinds && wanted > 1)) continue;
    if (planted.every((other) => areUnrelated(plant, other, nodes))) planted.push(plant);
  }
  const layout = Object.assign(
    { nodes, replicas, aggregator, seed, loss: 0.001 },
    ...planted.map((each) => each.layout),
  );
  const faults = planted.map(({ expect }) => `${expect.code}(${expect.nodes ?? ''})`).join(' and ') || 'no fault';
  return [`seed ${seed}: ${nodes} nodes, the aggregator on ${aggregator}, ${faults}`, layout, planted];
}

/** `keptSeeds` are played in every run. */
export function generatedCases(usualCount, keptSeeds = []) {
  const length = Number(process.env.MODEL_CASES ?? usualCount);
  const seeds = Array.from({ length }, (_, index) => SEED * 1000 + index);
  return [...new Set([...seeds, ...keptSeeds])].map(generate);
}
