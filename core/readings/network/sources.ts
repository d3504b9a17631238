// Which address the receivers of the pods' echoes see them come from.
import { LiveSeries } from '../../evidence/live-series.ts';
import { canRun } from '../../evidence/runnable.ts';
import { podEchoes, type Scene } from '../base/scene.ts';

export interface Rewrite {
  from: string;
  to: string;
  seenAs: string;
}

/** The paths between pods whose latest echo arrived with another source address than it was sent with. */
export function rewrittenSources(scene: Scene): Rewrite[] {
  const rewrites: Rewrite[] = [];
  for (const series of podEchoes(scene)) {
    const { probe } = series;
    const seenAs = LiveSeries.latestParticulars(series)?.seenAs;
    if (seenAs && !series.samples.at(-1)?.fault && canRun(probe, scene.topology))
      rewrites.push({ from: probe.node, to: probe.peer, seenAs });
  }
  return rewrites;
}
