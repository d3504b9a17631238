// When the plan is made anew: seldom enough to leave time for other work, and at once for someone who waits.

// Times as long as it took. While thousands of agents join, planning must leave time for their handshakes.
const REST_AFTER_REPLAN = 8;
// While this many agents join between two ticks, each plan would soon be undone by the next.
const CROWD = 20;
// Times the longest rest. Even a crowd that never ends gets its plans.
const PATIENCE = 4;

export interface ReplannerOptions {
  replan(): Promise<void>;
  /** Whether the cluster, the agents or the config have changed since the plan was made. */
  isBehind(): boolean;
  /** How many agents have been heard for the first time. Those that come back do not count, as a fault moves them. */
  newcomers(): number;
  longestRestMs(): number;
  now(): number;
}

export interface Replanner {
  /** For each tick. One call must end before the next begins. */
  replanIfDue(): Promise<void>;
  /** Resolves once the plan holds all that is known now, which takes at most until the next tick. */
  catchUp(): Promise<void>;
}

export function createReplanner({ replan, isBehind, newcomers, longestRestMs, now }: ReplannerOptions): Replanner {
  let restsUntil = 0;
  let joined = 0;
  let waitingSince: number | undefined;
  let awaited: { done: Promise<void>; resolve(): void } | undefined;
  return {
    async replanIfDue() {
      const beganAt = now();
      const isCrowded = newcomers() - joined >= CROWD;
      joined = newcomers();
      if (isCrowded) waitingSince ??= beganAt;
      const waitsForCrowd = isCrowded && beganAt - (waitingSince ?? 0) < PATIENCE * longestRestMs();
      if (!awaited && (waitsForCrowd || beganAt < restsUntil)) return;
      waitingSince = undefined;
      // Whoever asks from here on may know of a change that this plan misses.
      const served = awaited;
      awaited = undefined;
      await replan();
      restsUntil = now() + Math.min(longestRestMs(), REST_AFTER_REPLAN * (now() - beganAt));
      served?.resolve();
    },
    async catchUp() {
      if (!isBehind()) return;
      if (!awaited) {
        let resolve = (): void => {};
        const done = new Promise<void>((settle) => {
          resolve = settle;
        });
        awaited = { done, resolve };
      }
      await awaited.done;
    },
  };
}
