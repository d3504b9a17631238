import { alignWith } from '../basics/align.ts';
import type { PlannedProbe } from './probe.ts';

/** Probes that are planned together. The same list for as long as they stay the same; no id is in two of them. */
export type Group = readonly PlannedProbe[];

export interface GroupChanges {
  added: Group[];
  removed: Group[];
}

/** Tells, at each call, how the groups differ from those of the call before. */
export function followGroups(): (groups: readonly Group[]) => GroupChanges {
  let known: readonly Group[] = [];
  return (groups) => {
    const before = known;
    known = groups;
    const gone = new Set<Group>();
    const aligned = alignWith(before, (place) => gone.add(before[place] as Group));
    const unplaced = groups.filter((group) => aligned.placeOf(group) < 0);
    aligned.end();
    const added = unplaced.filter((group) => !gone.delete(group));
    return { added, removed: [...gone] };
  };
}
