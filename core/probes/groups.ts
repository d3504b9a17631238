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
    // Most changes lie close together, so what is the same at either end is not hashed.
    const shorter = Math.min(before.length, groups.length);
    let [head, tail] = [0, 0];
    while (head < shorter && before[head] === groups[head]) head++;
    while (head + tail < shorter && before[before.length - 1 - tail] === groups[groups.length - 1 - tail]) tail++;
    const gone = new Set(before.slice(head, before.length - tail));
    const added = groups.slice(head, groups.length - tail).filter((group) => !gone.delete(group));
    return { added, removed: [...gone] };
  };
}
