// Each step towards a cut's verdict takes a timeout. These start the later steps while the earlier ones still run.
import { addTo, groupBy, memoized } from '../../basics/collections.ts';
import type { EchoProbe } from '../../kinds/index.ts';
import { reportsIn } from '../../topology/topology.ts';
import { isRepeated } from '../base/failures.ts';
import { ask, type Failure, podEchoes, type Scene, SERIES, type SeriesOf, type Size } from '../base/scene.ts';
import type { Pair } from './blame.ts';

const FAILURES_FOLLOWED = 16;

export const pairOf = ({ probe }: { probe: EchoProbe }): Pair => [probe.node, probe.peer];

const byNode = memoized((all: SeriesOf<EchoProbe>[]) => {
  const echoes = new Map<string, SeriesOf<EchoProbe>[]>();
  for (const series of all) for (const node of pairOf(series)) addTo(echoes, node, series);
  return echoes;
});

/** The echoes to and from a node that have not been seen since the failure began. */
function unseenAt(scene: Scene, node: string, { since }: Failure): SeriesOf<EchoProbe>[] {
  const echoes = byNode(podEchoes(scene, 'small', 'udp')).get(node) ?? [];
  return echoes.filter(({ failures, lastOkAt = 0 }) => failures === 0 && lastOkAt <= since);
}

/** One lost echo has the other pairs of its two nodes tried, whose turn may be a round away. */
export function tryNeighbours(scene: Scene, echoes: Failure<EchoProbe>[]): void {
  for (const failure of echoes.filter((each) => !isRepeated(each)).slice(0, FAILURES_FOLLOWED))
    for (const node of pairOf(failure)) for (const { probe } of unseenAt(scene, node, failure)) ask(scene, probe);
}

/**
 * What a rehearsal takes as broken, so that the controls run while it is being confirmed. That includes the unseen
 * echoes of a node that several others fail to reach, as its own agent may be looking for a way to report.
 */
export function likelyBroken(scene: Scene, echoes: Failure<EchoProbe>[], size: Size): Failure<EchoProbe>[] {
  const nodes = new Set(echoes.filter(isRepeated).flatMap(pairOf));
  const failing = echoes.filter(({ probe }) => nodes.has(probe.node) || nodes.has(probe.peer));
  if (size !== 'small') return failing;
  const reports = reportsIn(scene.topology);
  const presumed = [...groupBy(failing.slice(0, FAILURES_FOLLOWED), ({ probe }) => probe.peer)].flatMap(
    ([node, [first, ...others]]) =>
      first && others.some(({ probe }) => probe.node !== first.probe.node)
        ? unseenAt(scene, node, first).map((series) => ({ ...first, probe: series.probe, [SERIES]: series }))
        : [],
  );
  return [...failing, ...presumed.filter(({ probe }) => reports(probe))];
}
