// A fault may be too fresh for continuous probing to have named it, so a path that looks like one asks for a sweep.
import type { World } from '../../loop/world.ts';
import type { Finding } from '../../report/finding.ts';

/** In timeouts. A probe that has taken this long has probably been lost. */
const SUSPICIOUS = 0.4;

export interface ClusterFindings {
  open(): Finding[];
  /** What a sweep of that node finds in the time that is left. Empty where none can run. Never rejects. */
  sweep(node: string): Promise<Finding[]>;
}

export interface Diagnosis {
  /** Starts the sweep unless it has been started. */
  fresh(): Promise<Finding[]>;
  /** Starts the sweep if `work` is slow, since waiting for its timeout first would leave too little time. */
  watch<T>(work: Promise<T>, alsoIfSlow?: () => void): Promise<T>;
}

export function createDiagnosis(world: World, findings: ClusterFindings, node: string): Diagnosis {
  let swept: Promise<Finding[]> | undefined;
  const fresh = (): Promise<Finding[]> => {
    swept ??= findings.sweep(node);
    return swept;
  };
  return {
    fresh,
    async watch(work, alsoIfSlow) {
      const pause = world.sleep(SUSPICIOUS * world.situation().settings.timeoutMs);
      if (await Promise.race([work.then(() => false), pause.then(() => true)])) {
        void fresh();
        alsoIfSlow?.();
      }
      return work;
    },
  };
}
