// Generated clusters with faults, together or one after another. MODEL_CASES plays more of them, and MODEL_SEED others.
import { SEED } from './model.ts';
import { areUnrelated, PLANTS } from './planted.ts';
import { createRandom } from './random.ts';

const [FEWEST_NODES, MOST_NODES] = [3, 200];
const LONGEST_PAUSE_SECONDS = 25;

function generateCluster(seed) {
  const random = createRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  // Mostly small, where there is least to contrast. The first case of a run is the largest.
  const nodes =
    seed % 1000 === 0 ? MOST_NODES : Math.round(FEWEST_NODES * (MOST_NODES / FEWEST_NODES) ** (random() ** 2));
  const anyNode = () => `n${1 + below(nodes)}`;
  const replicas = Array.from({ length: nodes > 30 ? 4 : 2 }, (_, index) => `n${index + 1}`);
  const aggregator = anyNode();
  let node = anyNode();

  function nextSite() {
    // Often where it hurts most: at the last fault's node, a replica, or the aggregator.
    node = [node, anyNode(), replicas[below(replicas.length)], aggregator][below(4)];
    return {
      node,
      hasReplica: replicas.includes(node),
      hasAggregator: node === aggregator,
      rotationSeconds: nodes > 10 ? nodes : 0,
    };
  }

  function caseOf(planted, joint) {
    const layout = Object.assign(
      { nodes, replicas, aggregator, seed, loss: 0.001 },
      ...planted.map((each) => each.layout),
    );
    const faults = planted.map(({ expect }) => `${expect.code}(${expect.nodes ?? ''})`).join(joint) || 'no fault';
    return [`seed ${seed}: ${nodes} nodes, the aggregator on ${aggregator}, ${faults}`, layout, planted];
  }

  return { nodes, below, nextSite, caseOf };
}

/** None, one, or two that do not hide each other. */
export function faultsAtOnce(seed) {
  const { nodes, below, nextSite, caseOf } = generateCluster(seed);
  const planted = [];
  const wanted = [1, 2, 2, 1, 2, 0][seed % 6];
  while (planted.length < wanted) {
    const site = nextSite();
    const plant = PLANTS[below(PLANTS.length)](site);
    if (!plant || (plant.blinds && wanted > 1)) continue;
    if (planted.every((other) => areUnrelated(plant, other, nodes))) planted.push(plant);
  }
  return caseOf(planted, ' and ');
}

/** Two, often of one kind, and the seconds from the first one's clearing to the second's start. */
export function faultsInTurn(seed) {
  const { below, nextSite, caseOf } = generateCluster(seed);
  const planted = [];
  let kind: number;
  while (planted.length < 2) {
    if (planted.length === 0 || seed % 2 === 1) kind = below(PLANTS.length);
    const plant = PLANTS[kind](nextSite());
    if (plant) planted.push(plant);
  }
  return [...caseOf(planted, ' and then '), below(LONGEST_PAUSE_SECONDS)];
}

/** `keptSeeds` are played in every run. */
export function seeds(usualCount, keptSeeds = []) {
  const length = Number(process.env.MODEL_CASES ?? usualCount);
  return [...new Set([...Array.from({ length }, (_, index) => SEED * 1000 + index), ...keptSeeds])];
}
