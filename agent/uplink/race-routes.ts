import type { Route } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { race } from '../../runtime/race.ts';
import { slowedDown } from '../basics/timings.ts';
import { messageOf } from '../probes/outcome.ts';
import type { AgentOptions } from '../setup/options.ts';
import { type Connection, type ConnectOptions, connect } from './connection.ts';
import { describeCandidate, listCandidates } from './routes.ts';

/** Why an attempt failed. `kind` holds nothing that varies between retries, so that repeats are not logged. */
export interface Problem {
  kind: string;
  details: string[];
}

/** Gives the first of the agent's own routes that passes its check. Each has a head start over the next. */
export async function raceRoutes(
  options: ConnectOptions,
  { network, hostIps }: Pick<AgentOptions, 'network' | 'hostIps'>,
  signal: AbortSignal,
  betterThan?: Route,
): Promise<Connection | Problem> {
  const candidates = listCandidates(options.directory, network, hostIps).filter(
    ({ route }) => betterThan === undefined || route < betterThan,
  );
  if (candidates.length === 0) throw new Error('the directory lists no address to try');
  const timings = slowedDown(options.timings, options.directory.slowdown);
  const result = await race(candidates, {
    attempt: (candidate, over) => connect(candidate, { ...options, timings }, over),
    staggerMs: timings.routeStaggerMs,
    discard: (late) => late.close(),
    signal,
  });
  if ('winner' in result) return result.winner;
  const codes = result.failures.map(({ error }) => (error as { code?: unknown }).code);
  return {
    kind: [...new Set(codes)].sort().join(),
    details: result.failures.map(({ entrant, error }) => `${describeCandidate(entrant)}: ${messageOf(error)}`),
  };
}
