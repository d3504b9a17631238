import type { Scenario } from '../scenario.ts';
import { FAULTY, placements } from './common.ts';

function atOneNode(name: string, code: string): Scenario[] {
  return placements({ name, fault: name, expect: [{ code, nodes: FAULTY }], limitSeconds: 90, allAgentsReport: true });
}

export const SERVICES: Scenario[] = [
  ...atOneNode('service-rules-gone', 'service-proxy-broken'),
  ...atOneNode('service-backend-stale', 'service-proxy-broken'),
  ...atOneNode('bridge-netfilter-off', 'bridge-netfilter-off'),
  ...atOneNode('host-to-service-dropped', 'host-to-service-broken'),
  ...atOneNode('udp-flow-stale', 'udp-flow-stale'),
  ...atOneNode('paired-query-loss', 'paired-query-loss'),
];
