// Makes the scene that one cause sees: without what others have claimed, or within one address family.
import { groupBy, memoized } from '../../basics/collections.ts';
import { type Family, familyOf } from '../../basics/names.ts';
import type { Series } from '../../evidence/series.ts';
import { isLookup, type Probe } from '../../kinds/index.ts';
import { type Failure, LEDGER, type Scene, SERIES } from './scene.ts';
import { isWaiting, type Verdict } from './verdict.ts';

const allClaims = (verdicts: Verdict[]): Failure[] => verdicts.flatMap(({ claims }) => claims);

const claimsOf = memoized((verdicts: Verdict[]) => {
  const proven = verdicts.filter((each) => each.state === 'present' || each.state === 'withheld');
  const claimed = new Set(allClaims(verdicts));
  return {
    // Scenes with the same failures get the same list, and so share what is worked out from it.
    leave: memoized((failures: Failure[]) => {
      const left = claimed.size === 0 ? failures : failures.filter((failure) => !claimed.has(failure));
      return left.length === failures.length ? failures : left;
    }),
    held: allClaims(verdicts.filter(isWaiting)),
    explained: new Set(allClaims(proven).map((failure) => failure[SERIES])),
    blamed: proven.flatMap(({ nodes }) => nodes ?? []),
  };
});

/** `earlier` holds the verdicts of each cause that comes first. */
export function without(scene: Scene, earlier: Verdict[][]): Scene {
  if (earlier.length === 0) return scene;
  const taken = earlier.map(claimsOf);
  const ledger = scene[LEDGER];
  return {
    ...scene,
    failures: taken.reduce((failures, { leave }) => leave(failures), scene.failures),
    [LEDGER]: {
      ...ledger,
      held: ledger.held.concat(...taken.map(({ held }) => held)),
      explained: ledger.explained.concat(taken.map(({ explained }) => explained)),
      blamed: new Set([...ledger.blamed, ...taken.flatMap(({ blamed }) => blamed)]),
    },
  };
}

const rehearsalOf = memoized((scene: Scene): Scene => {
  const ledger = scene[LEDGER];
  return { ...scene, failures: scene.failures.concat(ledger.held), [LEDGER]: { ...ledger, isRehearsal: true } };
});

/** Runs `examine` over the held failures too, so that its follow-ups start now and not after another cause's have ended. */
export function rehearse(scene: Scene, examine: (scene: Scene) => unknown): void {
  if (scene[LEDGER].held.length > 0) examine(rehearsalOf(scene));
}

/** Whether it was planned for the second family. All else goes with the first. */
function isOf(second: Family, probe: Probe): boolean {
  if (probe.kind === 'echo') return probe.network === 'pod' && familyOf(probe.address) === second;
  const isClusterDns = isLookup(probe) && (probe.server.role === 'service' || probe.server.role === 'replica');
  return isClusterDns && familyOf(probe.server.address) === second;
}

const splitBy = (second: Family) => memoized((all: Series[]) => groupBy(all, ({ probe }) => isOf(second, probe)));
const SPLITS = { IPv4: splitBy('IPv4'), IPv6: splitBy('IPv6') };

export function eachFamily(scene: Scene): Scene[] {
  const second = scene.topology.secondFamily;
  const ledger = scene[LEDGER];
  if (!second) return [scene];
  return [false, true].map((isSecond) => ({
    ...scene,
    topology: isSecond ? second : scene.topology,
    failures: scene.failures.filter(({ probe }: Failure) => isOf(second.family, probe) === isSecond),
    [LEDGER]: { ...ledger, planned: (shelf) => SPLITS[second.family](ledger.planned(shelf)).get(isSecond) ?? [] },
  }));
}
