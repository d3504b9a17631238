import { isIP } from 'node:net';
import { walkGlibc } from './glibc.ts';
import { walkGo } from './go.ts';
import { walkMusl } from './musl.ts';
import { parseTarget, type Target } from './names.ts';
import { parseResolvConf, type ResolverConfig, type ResolverName } from './resolv-conf.ts';
import type { Ending, Oracle, Step, Walk } from './walk.ts';

export type { Oracle, Outcome, Query, Reply, Step } from './walk.ts';

export interface Lookup extends Ending {
  /** How long the application waits. */
  ms: number;
  queries: number;
  /** In the order sent. */
  steps: Step[];
}

const MODELS: Record<ResolverName, (walk: Walk, config: ResolverConfig, target: Target) => Ending> = {
  glibc: walkGlibc,
  musl: walkMusl,
  go: walkGo,
};

/** What a dual-family getaddrinfo or LookupHost gets for a name that is not in the hosts file, and after how long. */
export function simulateLookup(resolver: ResolverName, resolvConf: string, name: string, oracle: Oracle): Lookup {
  if (isIP(name) !== 0) return { result: 'found', addresses: [name], ms: 0, queries: 0, steps: [] };
  const walk: Walk = { oracle, nowMs: 0, steps: [] };
  const ending = MODELS[resolver](walk, parseResolvConf(resolvConf, resolver), parseTarget(name));
  const steps = walk.steps.toSorted((a, b) => a.startMs - b.startMs);
  // Go's two types run side by side, so a spent walk may end before its clock has caught up.
  const ms = Math.max(walk.nowMs, steps.at(-1)?.startMs ?? 0);
  return { ...ending, ms, queries: steps.length, steps };
}
