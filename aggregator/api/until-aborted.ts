import { once } from 'node:events';
import type { World } from '../../core/loop/world.ts';

/** Once the caller has gone, no probe is sent or waited for, so the work ends at once. */
export function untilAborted(world: World, signal: AbortSignal): World {
  const gone = once(signal, 'abort').then(() => undefined);
  return { ...world, run: (probe) => (signal.aborted ? gone : Promise.race([world.run(probe), gone])) };
}
