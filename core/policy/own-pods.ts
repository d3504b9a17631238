// Whether the NetworkPolicies in whydns's namespace let a connection reach a pod agent.

import type { Policy } from '../cluster/network-policy.ts';
import type { Direction, Flow, Party } from './rules.ts';
import { judgeEnd } from './rules.ts';

const OWN_POLICY = 'whydns-agent-pod';
const UNKNOWN = { known: {}, complete: false };

/** The API server may come from any address, and through a tunnel even from a pod. */
const API_SERVER: Party = { isPod: undefined, labels: UNKNOWN, namespaceLabels: UNKNOWN };

export const POD_AGENT_LABELS = { 'app.kubernetes.io/name': 'whydns', 'app.kubernetes.io/component': 'agent-pod' };

function agentIn(namespace: string): Party {
  return {
    isPod: true,
    namespace,
    labels: { known: POD_AGENT_LABELS, complete: false },
    namespaceLabels: { known: { 'kubernetes.io/metadata.name': namespace }, complete: false },
  };
}

export type Caller = 'agent' | 'api-server';

/** It is false wherever that is not certain. */
export function admits(policies: Policy[], caller: Caller, port: number): boolean {
  const to = agentIn(policies[0]?.metadata.namespace ?? '');
  const flow: Flow = { from: caller === 'agent' ? to : API_SERVER, to, protocol: 'TCP', port };
  const ends: Direction[] = caller === 'agent' ? ['Egress', 'Ingress'] : ['Ingress'];
  return ends.every((end) => judgeEnd(policies, end, flow).allowed === true);
}

/** The names of an operator's policies that would keep the API server from this port, were it not for ours. */
export function shuttingOutApiServer(policies: Policy[], port: number): string[] {
  const foreign = policies.filter(({ metadata }) => metadata.name !== OWN_POLICY);
  if (admits(foreign, 'api-server', port)) return [];
  return foreign.filter((policy) => !admits([policy], 'api-server', port)).map(({ metadata }) => metadata.name);
}
