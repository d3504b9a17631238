import type { Scene } from '../base/scene.ts';
import type { Verdict } from '../base/verdict.ts';

/**
 * What a cause stands on, which decides the disturbances that hold it back. `inventory` is what the API says, and
 * holds however few nodes are probed. `leftovers` is only what the other causes leave, so it waits until they are done.
 */
export type Basis = 'probes' | 'service-rules' | 'inventory' | 'leftovers';

/** Something that happens to a healthy cluster too, and makes some of its samples meaningless for a while. */
export interface Disturbance {
  /** Sets failures aside before any cause sees them. */
  voids?(scene: Scene): Verdict[];
  /** Gives what becomes of a cause's verdict, where that stands on something that has not settled yet. */
  holdsBack?(scene: Scene, verdict: Verdict, basis: Basis): Verdict[] | undefined;
}
