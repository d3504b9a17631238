import { airGapIsUndeclared } from './air-gap.ts';
import { apiIsBack, rulesMayLag } from './api-return.ts';
import { answerMayBeCached, dnsPodIsNew, nodeIsNew, replicaLeaving } from './changes.ts';
import type { Disturbance } from './disturbance.ts';
import { ingressBlindSpots, ingressHostIsNew } from './ingress.ts';
import { nodeMayBeDown } from './node-may-be-down.ts';
import { portBlindSpots } from './ports.ts';
import { agentWasReplaced, replicaMayBeReplaced } from './stale-inventory.ts';
import { udpIsClosed } from './udp-closed.ts';

/** Each sees only the failures that those before it have left. */
export const DISTURBANCES: readonly Disturbance[] = [
  udpIsClosed,
  airGapIsUndeclared,
  dnsPodIsNew,
  rulesMayLag,
  apiIsBack,
  ingressHostIsNew,
  ingressBlindSpots,
  portBlindSpots,
  replicaLeaving,
  nodeIsNew,
  agentWasReplaced,
  replicaMayBeReplaced,
  nodeMayBeDown,
  answerMayBeCached,
];
