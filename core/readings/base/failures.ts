// Picks failures from a scene, by what was probed and by how long it has failed.
import { addTo, memoized } from '../../basics/collections.ts';
import type { DnsProbe, LookupProbe, Probe, Purpose, Transport } from '../../kinds/index.ts';
import { isLookup, isNoReply } from '../../kinds/index.ts';

import { isBad } from './reading.ts';
import { type Failure, LAST, type ProbeOf, type Scene, SERIES } from './scene.ts';

export { faults, lineOf, tally } from './confirm.ts';

// Where half of all runs are lost at random, fewer than one path in 50 fails this often in a row.
const UNBROKEN_FAILURES = 6;

/** Its latest run passed. It is here to be claimed, and for the causes of partial loss. */
export const isLapse = (failure: Failure): boolean => failure[SERIES].failures === 0;
/** It is more than one lost packet, and so worth a follow-up. */
export const isRepeated = (failure: Failure): boolean => failure[SERIES].failures > 1;
/** It has failed too often in a row to be a path that fails at random. */
export const isUnbroken = (failure: Failure): boolean => failure[SERIES].failures >= UNBROKEN_FAILURES;

export const streak = (failure: Failure): string => `${failure[SERIES].failures} times in a row`;

export function longestFirst<Each extends Failure>(failures: Each[]): Each[] {
  return failures.toSorted((a, b) => b[SERIES].failures - a[SERIES].failures);
}

/** Of the queries to cluster DNS that got no reply, those over one transport. Lapses are left out. */
export function silentOver(scene: Scene, transport: Transport): Failure<DnsProbe>[] {
  return dnsFailures(scene, 'cluster').filter(({ probe, fault }) => probe.transport === transport && isNoReply(fault));
}

/** The few repeated failures that have lasted longest, which are the ones to follow up. */
export function suspects<Each extends Failure>(failures: Each[], limit: number): Each[] {
  return longestFirst(failures.filter(isRepeated)).slice(0, limit);
}

/** Gives 0 for one lost packet, 1 for a path that keeps failing or that lost a part of a burst, and 2 once confirmed. */
export function weightOf(failure: Failure): number {
  const keepsFailing = failure[LAST].more?.burst || failure[SERIES].samples.filter(({ fault }) => fault).length > 1;
  return keepsFailing ? 1 + +isBad(failure) : 0;
}

/** Nearly every cause asks for some of these, and an outage has 100,000 failures. So they are sorted only once. */
const sortedOut = memoized((failures: Failure[]) => {
  const ofKind = new Map<Probe['kind'], Failure[]>();
  const ofPurpose = new Map<Purpose, Failure<DnsProbe>[]>();
  const silent = new Map<Purpose, Failure<DnsProbe>[]>();
  const lookups: Failure[] = [];
  for (const failure of failures) {
    const { probe } = failure;
    const isFailing = !isLapse(failure);
    if (isFailing) addTo(ofKind, probe.kind, failure);
    if (isLookup(probe)) lookups.push(failure);
    if (probe.kind !== 'dns') continue;
    if (isFailing) addTo(ofPurpose, probe.purpose, failure as Failure<DnsProbe>);
    if (isNoReply(failure.fault)) addTo(silent, probe.purpose, failure as Failure<DnsProbe>);
  }
  return { ofKind, ofPurpose, silent, lookups };
});

/** Leaves out lapses. */
export function failuresOf<Kind extends Probe['kind']>({ failures }: Scene, kind: Kind): Failure<ProbeOf<Kind>>[] {
  return (sortedOut(failures).ofKind.get(kind)?.slice() ?? []) as Failure<ProbeOf<Kind>>[];
}

/** Leaves out lapses. */
export function dnsFailures({ failures }: Scene, purpose: Purpose): Failure<DnsProbe>[] {
  return sortedOut(failures).ofPurpose.get(purpose)?.slice() ?? [];
}

export function lookupFailures({ failures }: Scene): Failure<LookupProbe>[] {
  return sortedOut(failures).lookups.slice() as Failure<LookupProbe>[];
}

/** The queries that got no reply, lapses included. */
export function unanswered({ failures }: Scene, purpose: Purpose): Failure<DnsProbe>[] {
  return sortedOut(failures).silent.get(purpose)?.slice() ?? [];
}
