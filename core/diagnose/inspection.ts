// What agents read from their own network stacks.

import type { Origin } from '../cluster/origin.ts';
import { inspectProbe } from '../kinds/inspect.ts';
import type { Inspection } from '../probes/outcome.ts';
import type { EchoProbe, Peer } from '../probes/probe.ts';
import { memberAt } from '../topology/topology.ts';
import { canRun, type Failure, type View } from './view.ts';

export type Reading = (Inspection & { at: number }) | 'unknown' | 'untested';

/** Asks for a reading, and gives the latest if it is no older than `since`. */
export function inspect(view: View, agent: Origin, since: number, about?: Peer): Reading {
  const probe = inspectProbe(agent, about);
  if (!canRun(probe, view.topology)) return 'untested';
  const last = view.look(probe)?.samples.at(-1);
  if (!last || last.at < since) return 'unknown';
  return last.more?.inspection ? { ...last.more.inspection, at: last.at } : 'untested';
}

/** The node's route to the pod agent on another. */
export function routeBetween(view: View, from: string, to: string, since: number): Reading {
  const peer = memberAt(view.topology, to, 'pod')?.echo;
  return peer ? inspect(view, { node: from, network: 'host' }, since, peer) : 'untested';
}

/** Whether the requests of a failing echo reach its peer, so that it is the replies that are lost. */
export function requestsArrive(view: View, { probe, since, series }: Failure<EchoProbe>): boolean | undefined {
  const sender = memberAt(view.topology, probe.node, 'pod')?.echo;
  if (!sender?.identity) return undefined;
  // Only the runs after the first count: that one may have arrived just before the path broke.
  const secondRunAt = series.samples.find(({ at }) => at > since)?.at ?? Number.POSITIVE_INFINITY;
  const margin = view.settings.timeoutMs / 4;
  const reading = inspect(view, { node: probe.peer, network: 'pod' }, secondRunAt + margin, sender);
  if (typeof reading === 'string') return undefined;
  return reading.arrivedAgoMs !== undefined && reading.at - reading.arrivedAgoMs > since + margin;
}
