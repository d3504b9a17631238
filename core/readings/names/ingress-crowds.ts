// Many ingress hosts that break in the same way. The budget is too small to confirm each, so they vouch for each other.
import { greatest, groupBy, least } from '../../basics/collections.ts';
import { lastSampledAt } from '../../evidence/series.ts';
import type { Break } from '../../ingress/link.ts';
import { inspect } from '../../ingress/links/inspect.ts';
import type { HostProbe } from '../../kinds/index.ts';
import { isStandalone } from '../../topology/standalone.ts';
import { isBad, type Reading } from '../base/reading.ts';
import { ask, LAST, planned, type Scene } from '../base/scene.ts';
import { type BrokenLink, brokenAt } from './ingress.ts';

/** Fewer hosts than this may well have a fault each, and each team should hear of its own. */
const LEAST_HOSTS = 5;
const HOSTS_TO_CONFIRM = 3;
const PASSES_TO_RECOVER = 5;
const HOSTS_HURRIED = 10;

/** It reads good once the latest runs have all passed, although the other hosts have not had their turn yet. */
export interface Crowd extends Reading {
  sharedPart: string;
  /** Those that are confirmed come first, oldest first. */
  links: BrokenLink[];
  /** How many hosts under the same domains have not been probed since the fault began. */
  unprobed: number;
}

const sharedPartOf = ({ host }: HostProbe, { sharedPart, summary }: Break): string =>
  sharedPart ?? summary.replaceAll(host.name, '');
const parentOf = ({ host: { name } }: HostProbe): string => name.slice(name.indexOf('.'));

/** When each host that was broken at this link got past it, by the part that was broken. */
function recoveries(scene: Scene, code: string): Map<string, { at: number }[]> {
  const all = planned(scene, 'host').flatMap(({ probe, samples }) => {
    if (!samples.some(({ fault }) => fault)) return [];
    const breaks = samples.map(({ host }) => host && inspect(probe, host).broken);
    const index = breaks.findLastIndex((broken) => broken?.code === code && !broken.info);
    const [broken, next] = [breaks[index], samples[index + 1]];
    return broken && next?.host ? { part: sharedPartOf(probe, broken), at: next.at } : [];
  });
  return groupBy(all, ({ part }) => part);
}

/** Asks for a few of them. Steady probing starts with the most overdue, so these are taken from the other end. */
function unprobedNeighbours(scene: Scene, links: BrokenLink[]): number {
  const since = least(links.map(({ failure }) => failure.since));
  const parents = new Set(links.map(({ failure }) => parentOf(failure.probe)));
  const unprobed = planned(scene, 'host')
    .filter((series) => series.failures === 0 && (lastSampledAt(series) ?? 0) < since)
    .filter(({ probe }) => parents.has(parentOf(probe)))
    .sort((a, b) => (lastSampledAt(a) ?? 0) - (lastSampledAt(b) ?? 0));
  for (const { probe } of unprobed.slice(-HOSTS_HURRIED)) ask(scene, probe);
  return unprobed.length;
}

/** The hosts whose chain breaks first at this link: those that share what is broken with many others, and the rest. */
export function crowdsAt(scene: Scene, code: string): { crowds: Crowd[]; alone: BrokenLink[] } {
  const all = brokenAt(scene, code);
  // The command gives each name that it was asked about a row of its own.
  if (all.length < LEAST_HOSTS || isStandalone(scene.topology)) return { crowds: [], alone: all };
  const groups = [...groupBy(all, ({ failure, broken }) => sharedPartOf(failure.probe, broken))];
  const recovered = recoveries(scene, code);

  function crowdOf([sharedPart, members]: [string, BrokenLink[]]): Crowd {
    const links = members.toSorted((a, b) => +isBad(b) - +isBad(a) || a.failure.since - b.failure.since);
    const failedAt = greatest(links.map(({ failure }) => failure[LAST].at));
    const passes = recovered.get(sharedPart)?.filter(({ at }) => at > failedAt).length ?? 0;
    const confirmed = links.filter(isBad).length;
    const state = passes >= PASSES_TO_RECOVER ? 'good' : confirmed >= HOSTS_TO_CONFIRM ? 'bad' : 'unknown';
    const unprobed = state === 'bad' ? unprobedNeighbours(scene, links) : 0;
    const line = (): string => `${links.length} failed their latest probe, and ${confirmed} of those failed repeatedly`;
    return { state, line, sharedPart, links, unprobed };
  }
  return {
    crowds: groups.filter(([, links]) => links.length >= LEAST_HOSTS).map(crowdOf),
    alone: groups.flatMap(([, links]) => (links.length < LEAST_HOSTS ? links : [])),
  };
}
