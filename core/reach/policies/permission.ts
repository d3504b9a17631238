import type { ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';
import { assess } from './assess.ts';

/** Whether policies let each of the two through to one backend. Undefined where that is not known. */
export interface Permission {
  pod: boolean | undefined;
  agent: boolean | undefined;
}

export function permissionOf(path: Path, { address, port }: ReachBackend): Permission {
  const found = assess(path)?.backends.find(({ backend }) => backend.address === address && backend.port === port);
  return { pod: found?.pod.allowed, agent: found?.agent.allowed };
}
