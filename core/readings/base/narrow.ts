// Makes the scene that one cause sees: without what others have claimed, or within one address family.
import { groupBy, memoized } from '../../basics/collections.ts';
import { type Family, familyOf } from '../../basics/names.ts';
import type { Series } from '../../evidence/series.ts';
import { isLookup, type Probe } from '../../kinds/index.ts';
import { type Failure, LEDGER, type Scene, SERIES } from './scene.ts';
import { isWaiting, type Verdict } from './verdict.ts';

const claimsOf = memoized((verdicts: Verdict[]) => {
  const proven = verdicts.filter((each) => each.state === 'present' || each.state === 'withheld');
  return {
    claimed: new Set(verdicts.flatMap(({ claims }) => claims)),
    held: verdicts.filter(isWaiting).flatMap(({ claims }) => claims),
    explained: new Set(proven.flatMap(({ claims }) => claims.map((failure) => failure[SERIES]))),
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
    failures: scene.failures.filter((failure) => !taken.some(({ claimed }) => claimed.has(failure))),
    [LEDGER]: {
      ...ledger,
      held: ledger.held.concat(...taken.map(({ held }) => held)),
      explained: ledger.explained.concat(taken.map(({ explained }) => explained)),
      blamed: new Set([...ledger.blamed, ...taken.flatMap(({ blamed }) => blamed)]),
    },
  };
}

/** Runs `examine` over the held failures too, so that its follow-ups start now and not after another cause's have ended. */
export function rehearse(scene: Scene, examine: (scene: Scene) => unknown): void {
  const ledger = scene[LEDGER];
  if (ledger.held.length > 0)
    examine({ ...scene, failures: scene.failures.concat(ledger.held), [LEDGER]: { ...ledger, isRehearsal: true } });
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
