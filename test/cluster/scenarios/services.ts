import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, placements, SILENCE_SECONDS } from './common.ts';

function atOneNode(name: string, code: string): Scenario[] {
  return placements({ name, fault: name, expect: [{ code, nodes: FAULTY }], limitSeconds: 90, allAgentsReport: true });
}

export const SERVICES: Scenario[] = [
  ...atOneNode('service-rules-gone', 'service-proxy-broken'),
  {
    name: 'service-rules-gone-everywhere',
    fault: 'service-rules-gone-everywhere',
    expect: [{ code: 'service-proxy-broken', nodes: EVERY_NODE }],
    allAgentsReport: true,
  },
  ...atOneNode('service-backend-stale', 'service-proxy-broken'),
  ...atOneNode('bridge-netfilter-off', 'bridge-netfilter-off'),
  ...atOneNode('host-to-service-dropped', 'host-to-service-broken'),
  ...atOneNode('udp-flow-stale', 'udp-flow-stale'),
  ...atOneNode('paired-query-loss', 'paired-query-loss'),
  {
    name: 'proxy-hung',
    fault: 'proxy-hung',
    expect: [{ code: 'service-proxy-broken', nodes: FAULTY }],
    limitSeconds: 90,
  },
  { name: 'node-to-be-deleted', fault: 'node-to-be-deleted', expect: [], holdSeconds: SILENCE_SECONDS },
  { name: 'hairpin-off', fault: 'hairpin-off', expect: [{ code: 'hairpin-broken', nodes: FAULTY }] },
  {
    name: 'api-blocked-for-pods',
    fault: 'api-blocked-for-pods',
    expect: [{ code: 'apiserver-unreachable', nodes: FAULTY }],
  },
  {
    name: 'api-blocked-everywhere',
    fault: 'api-blocked-everywhere',
    expect: [{ code: 'apiserver-unreachable', nodes: EVERY_NODE }],
  },
  {
    name: 'kubelet-port-blocked',
    fault: 'kubelet-port-blocked',
    expect: [{ code: 'kubelet-unreachable', nodes: FAULTY }],
  },
  {
    name: 'kubelet-port-rejected',
    fault: 'kubelet-port-rejected',
    expect: [{ code: 'kubelet-unreachable', nodes: EVERY_NODE }],
  },
];
