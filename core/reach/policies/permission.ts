import type { ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';

/** Whether policies let each of the two through to one backend. Undefined where that is not known. */
export interface Permission {
  pod: boolean | undefined;
  agent: boolean | undefined;
}

export function permissionOf(_path: Path, _backend: ReachBackend): Permission {
  return { pod: undefined, agent: undefined };
}
