// A hold shows that a fault lasts, and that its verdict is not the edge of another event. Where several paths have
// gone dead and nothing else has accounted for them, their own age shows the same, and sooner.
import { least } from '../basics/collections.ts';
import { lastSampledAt, type Series } from '../evidence/series.ts';
import type { Snapshot } from '../evidence/snapshot.ts';
import { inspectProbe, isLocal, levelOf, mayOverlap, type Probe } from '../kinds/index.ts';
import { failedAt } from '../readings/base/healing.ts';
import { type Failure, isBad, read } from '../readings/index.ts';
import type { Conclusion, Diagnosis } from './engine.ts';

export interface Witnesses {
  /** Takes each diagnosis, before anything is asked about its conclusions. */
  follow(diagnosis: Pick<Diagnosis, 'conclusions' | 'disturbed'>, snapshot: Snapshot): void;
  /**
   * Whether the conclusion's outage has lasted long enough. The first time that it is old enough, its witnesses are
   * only called. It gives nothing where they cannot tell, so that the hold decides.
   */
  vouchFor(conclusion: Conclusion, firstSeenAt: number, snapshot: Snapshot): boolean | undefined;
  /** These must run at once. If the fault has healed, they pass before the next diagnosis. */
  called(): Probe[];
}

interface Call {
  nodes: string[];
  witnesses: Failure[];
  /** When each was first called, by the id of its probe. */
  calledAt: Map<string, number>;
}

const WITNESSES = { least: 2, most: 6 };
const CLAIMS_READ = 1000;
// In a wide outage, a few more nodes join the verdict at every diagnosis.
const SETTLED_GROWTH = 1.1;
const DISTURBANCE = Symbol('disturbance');

function hasSettled(before: string[], nodes: string[]): boolean {
  const blamed = new Set(nodes);
  return before.every((node) => blamed.has(node)) && nodes.length <= before.length * SETTLED_GROWTH;
}

/** It goes out with a witness. Without its answer, the witness's own may be lost or waiting to be read. */
const escortOf = ({ node, network }: Probe): Probe => inspectProbe({ node, network });

function canEscort({ probe }: Failure, { agents }: Snapshot): boolean {
  const agent = agents.find(({ node, network }) => node === probe.node && network === probe.network);
  return (agent?.facts.probeLevel ?? 0) >= levelOf(escortOf(probe));
}

function hasStayedDead({ probe, since }: Failure, { calledAt }: Call, { series, now }: Snapshot): boolean {
  const escort = series.get(escortOf(probe).id);
  const answeredAt = (escort && lastSampledAt(escort)) ?? 0;
  return answeredAt >= (calledAt.get(probe.id) ?? now) && series.get(probe.id)?.failingSince === since;
}

export function createWitnesses(): Witnesses {
  /** What a path's run of failures has been put down to. It is left out once there have been two accounts. */
  const accounts = new WeakMap<Series, { at: number; by?: string | symbol }>();
  let earlier = new Map<string, Call>();
  let calls = new Map<string, Call>();

  function note(failures: Failure[], by: string | symbol, { series, now }: Snapshot): void {
    for (const { probe, since } of failures.filter(isBad).slice(0, CLAIMS_READ)) {
      const path = series.get(probe.id);
      const known = path && accounts.get(path);
      if (path) accounts.set(path, { at: now, by: known && known.at >= since && known.by !== by ? undefined : by });
    }
  }

  /** After a reboot or another fault, the failures are old although the verdict is new. Such a verdict has none. */
  function witnessesOf({ id, claims, nodes = [] }: Conclusion, { series, now, settings }: Snapshot): Failure[] {
    const confirmed = claims.filter(isBad).slice(0, CLAIMS_READ);
    const own = confirmed.filter(({ probe }) => {
      const path = series.get(probe.id);
      return path?.lastOkAt !== undefined && accounts.get(path)?.by === id;
    });
    if (own.length * 2 <= confirmed.length) return [];
    // An agent that was cut off reports late, and what it sees may yet point to another cause.
    const blamed = new Set(nodes);
    if (!own.some(({ probe }) => blamed.has(probe.node) && !isLocal(probe))) return [];
    const isFresh = (failure: Failure): boolean => now - failedAt(failure) <= settings.roundMs + settings.timeoutMs;
    return own
      .filter((failure) => read.gotNoReply(failure) && mayOverlap(failure.probe) && isFresh(failure))
      .sort((a, b) => a.since - b.since)
      .slice(0, WITNESSES.most);
  }

  return {
    called: () =>
      [...calls.values()].flatMap(({ witnesses }) => witnesses.flatMap(({ probe }) => [probe, escortOf(probe)])),
    follow({ conclusions, disturbed }, snapshot) {
      [earlier, calls] = [calls, new Map()];
      note(disturbed, DISTURBANCE, snapshot);
      // What no cause explains is no account. It is what is left while the controls are on their way.
      for (const { id, claims, cause } of conclusions) if (cause.basis !== 'leftovers') note(claims, id, snapshot);
    },
    vouchFor(conclusion, firstSeenAt, snapshot) {
      const { id, cause, nodes = [] } = conclusion;
      if (cause.outageRounds === undefined) return undefined;
      const call = earlier.get(id);
      if (call && hasSettled(call.nodes, nodes)) {
        const dead = call.witnesses.filter((witness) => hasStayedDead(witness, call, snapshot));
        if (dead.length * 2 > call.witnesses.length) return true;
      }
      const witnesses = witnessesOf(conclusion, snapshot).filter((each) => canEscort(each, snapshot));
      if (witnesses.length < WITNESSES.least) return undefined;
      const oldEnough = snapshot.now - cause.outageRounds * snapshot.settings.roundMs;
      const calledAt = new Map(witnesses.map(({ probe }) => [probe.id, call?.calledAt.get(probe.id) ?? snapshot.now]));
      if (least(witnesses.map(({ since }) => since)) < oldEnough) calls.set(id, { nodes, witnesses, calledAt });
      // Under heavy loss some paths always seem dead, though none for long.
      return firstSeenAt < oldEnough ? undefined : false;
    },
  };
}
