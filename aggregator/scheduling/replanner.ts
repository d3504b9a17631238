// When the plan is made anew: seldom enough to leave time for other work, and at once for someone who waits.

// Times as long as it took. While thousands of agents join, planning must leave time for their handshakes.
const REST_AFTER_REPLAN = 8;

export interface ReplannerOptions {
  replan(): Promise<void>;
  /** Whether the cluster, the agents or the config have changed since the plan was made. */
  isBehind(): boolean;
  longestRestMs(): number;
  now(): number;
}

export interface Replanner {
  /** For each tick. One call must end before the next begins. */
  replanIfDue(): Promise<void>;
  /** Resolves once the plan holds all that is known now, which takes at most until the next tick. */
  catchUp(): Promise<void>;
}

export function createReplanner({ replan, isBehind, longestRestMs, now }: ReplannerOptions): Replanner {
  let restsUntil = 0;
  let awaited: { done: Promise<void>; resolve(): void } | undefined;
  return {
    async replanIfDue() {
      const beganAt = now();
      if (!awaited && beganAt < restsUntil) return;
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
