import type { Target } from '../../basics/target.ts';
import type { ExplainRequest } from '../../explain/request.ts';
import type { Protocol } from './measurement.ts';

export const MAX_OTHER_PORTS = 3;

export interface ReachRequest {
  target: Target;
  protocol: Protocol;
  /** Further ports of the same address. With any, each port is tried once and no failure is followed up. */
  otherPorts: number[];
  /** The caller's node, and the fields of its pod that decide how a name is looked up. */
  pod: Omit<ExplainRequest, 'name'>;
}
