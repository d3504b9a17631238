import type { Expectation, Family, Scenario } from '../scenario.ts';
import { FAULTY, placements } from './common.ts';

const HOLD_SECONDS = 30;
const MISMATCH: Expectation[] = [{ code: 'kubelet-dns-mismatch', nodes: FAULTY, severity: 'critical' }];
const CACHE_BROKEN: Expectation[] = [{ code: 'nodelocal-dns-broken', nodes: FAULTY, severity: 'critical' }];

const faulty = (name: string, expect: Expectation[]): Scenario => ({
  name,
  fault: name,
  expect,
  allAgentsReport: true,
});
const healthy = (name: string): Scenario => ({ ...faulty(name, []), holdSeconds: HOLD_SECONDS });

const overlayCut = (family: Family): Scenario => ({
  ...faulty(`overlay-cut-${family.toLowerCase()}`, [{ code: 'overlay-broken', nodes: FAULTY, families: [family] }]),
  stack: 'dual',
  faultyNode: 'with-dns',
});

export const LAYOUTS: Scenario[] = [
  ...placements(faulty('kubelet-wrong-nameserver', MISMATCH)),
  ...placements(faulty('kubelet-wrong-domain', MISMATCH)),
  ...placements({ ...faulty('node-cache-gone', CACHE_BROKEN), repairs: true }),
  { ...faulty('node-cache-hung', CACHE_BROKEN), repairs: true },
  healthy('custom-domain'),
  healthy('node-cache'),
  healthy('replicas-on-5353'),
  { ...healthy('node-joins-and-leaves'), addedNodes: 1, aftermathSeconds: HOLD_SECONDS },
  { name: 'dual-stack', stack: 'dual', expect: [], holdSeconds: HOLD_SECONDS, allAgentsReport: true },
  overlayCut('IPv6'),
  overlayCut('IPv4'),
];
