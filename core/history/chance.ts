// Tells a short failure from lost packets, and from whydns's own agents coming and going.
import { distinct, greatest, groupBy, memoized } from '../basics/collections.ts';
import type { AgentPod } from '../cluster/inventory.ts';
import { agentId } from '../cluster/origin.ts';
import { FAILURES_TO_CONFIRM } from '../evidence/series.ts';
import { shelfOf } from '../evidence/series-index.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { checkOf } from '../kinds/traits.ts';
import { overlaps } from '../readings/episodes/spans.ts';
import type { Spell } from '../readings/episodes/spells.ts';

// Where more paths than this have lost a packet lately, some lose two in a row by chance.
const FEW_PATHS = 100;
const PATHS_TOGETHER = 3;

export const checkIn = ({ series }: Spell): string => checkOf(series.probe) ?? '';

/** One failure on each of many paths of a kind, or of a node, within a round is more than chance. */
export function failedTogether(spells: Spell[], { index, settings }: Snapshot): Spell[] {
  if (spells.length < PATHS_TOGETHER || index.troubled.size > FEW_PATHS) return [];
  return [...groupBy(spells, checkIn)].flatMap(([check, alike]) => {
    const [first] = alike;
    if (!first || alike.length < PATHS_TOGETHER) return [];
    const all = index.planned(shelfOf(first.series.probe)).filter(({ probe }) => checkOf(probe) === check);
    const needed = Math.max(PATHS_TOGETHER, all.length / 3);
    const near = (spell: Spell): Spell[] => alike.filter((other) => overlaps(spell, other, settings.roundMs));
    return alike.filter((spell) => new Set(near(spell).map(({ series }) => series)).size >= needed);
  });
}

export function isMoreThanLoss(spells: Spell[], snapshot: Snapshot): boolean {
  // An agent that stalls answers no echo. Where its path is at fault, its own probes fail too.
  const peers = distinct(spells.map(({ series: { probe } }) => (probe.kind === 'echo' ? probe.peer : '')));
  if (peers.length === 1 && peers[0] !== '') return false;
  const repeated = spells.filter(({ failures }) => failures > 1);
  const longest = greatest(spells.map(({ failures }) => failures));
  if (snapshot.index.troubled.size <= FEW_PATHS)
    return longest >= FAILURES_TO_CONFIRM || repeated.length > 1 || failedTogether(spells, snapshot).length > 0;
  return longest > FAILURES_TO_CONFIRM || repeated.length >= Math.max(PATHS_TOGETHER, snapshot.agents.length / 1000);
}

const podsByAgent = memoized((pods: AgentPod[]) => groupBy(pods, agentId));

export function metAgentRestart({ series: { probe }, from }: Spell, { inventory, settings }: Snapshot): boolean {
  if (probe.kind !== 'echo') return false;
  const pods = podsByAgent(inventory.agentPods).get(agentId({ node: probe.peer, network: probe.network })) ?? [];
  return (
    pods.length === 0 || pods.some(({ terminating, createdAt }) => terminating || createdAt > from - settings.roundMs)
  );
}
