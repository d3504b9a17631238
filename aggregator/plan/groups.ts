import type { PlannedProbe } from './probe.ts';

/** Probes that are planned together. The same list for as long as they stay the same; no id is in two of them. */
export type Group = readonly PlannedProbe[];

export interface GroupChanges {
  added: Group[];
  removed: Group[];
}

/** Tells, at each call, how the groups differ from those of the call before. */
export function followGroups(): (groups: readonly Group[]) => GroupChanges {
  let known = new Set<Group>();
  return (groups) => {
    const before = known;
    known = new Set(groups);
    const added = groups.filter((group) => !before.delete(group));
    return { added, removed: [...before] };
  };
}
