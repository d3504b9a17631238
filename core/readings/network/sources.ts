// Which address the receivers of the pods' echoes see them come from.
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
  for (const { probe, samples } of podEchoes(scene)) {
    const last = samples.at(-1);
    const seenAs = last?.more?.seenAs;
    if (seenAs && !last.fault && canRun(probe, scene.topology))
      rewrites.push({ from: probe.node, to: probe.peer, seenAs });
  }
  return rewrites;
}
