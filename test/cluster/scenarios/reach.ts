// `whydns reach` on Services that their owner got wrong, and across faults of the cluster that are only seconds old.
import { judgeReach, type ReachRow } from '../judge-reach.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';

const PORT_UNKNOWN: ReachRow['broken'] = ['service', 'service-port-unknown'];
const NO_ENDPOINTS: ReachRow['broken'] = ['endpoints', 'service-no-endpoints'];
const REFUSES: ReachRow['broken'] = ['backends', 'service-backend-refuses'];

const to = (target: string, broken?: ReachRow['broken'], says?: RegExp): ReachRow => ({
  args: [target, '--pod', 'shop/checkout-0'],
  broken,
  says,
});
const tenants = (...codes: string[]): Scenario['expect'] => codes.map((code) => ({ code, scope: 'tenant' }));

const COMMONEST = [
  to('orders:80'),
  to('orders:8080', PORT_UNKNOWN, /8080 is the targetPort of its port 80/),
  to('wrong-port:80', REFUSES, /set spec\.ports\[0\]\.targetPort of the Service shop\/wrong-port to 8080\./),
  to('typo', NO_ENDPOINTS, /orders-0/),
  to('unready', NO_ENDPOINTS, /readinessProbe/),
  to('loopback', REFUSES, /loopback only/),
];

const RARER = [
  to('mixed', REFUSES, /1 of the 2 backends.*loopback-0/),
  to('unnamed', NO_ENDPOINTS, /web/),
  to('elsewhere', NO_ENDPOINTS, /internalTrafficPolicy/),
  to('datagrams', REFUSES, /over UDP/),
  to('datagrams:8125', PORT_UNKNOWN, /is for UDP/),
  to('headless:80', REFUSES, /does not map its port/),
  to('orders-0.headless:8080'),
  to('alias:80', undefined, /ExternalName Service shop\/alias/),
  to('192.168.77.11:30080', undefined, /shop\/orders/),
  to('192.168.77.2:80'),
  to('192.168.77.2:81', ['backends', 'target-unreachable'], /refuses connections/),
  to('www.example.com:80'),
  to('nowhere.example.com:80', ['name', 'target-unreachable']),
  { ...to('manual'), after: 'add_rarer' },
  to('forgotten', NO_ENDPOINTS, /no selector/),
  to('192.168.77.200:80', undefined, /shop\/balanced/),
  { args: ['orders', '--pod', 'shop/on-host'] },
  { args: ['loopback', '--pod', 'shop/on-host'], broken: REFUSES },
];

const ACROSS_OTHER_FAULTS: ReachRow[] = [
  { ...to('orders', ['network', 'pod-ports-filtered']), after: 'filter_port' },
  { ...to('www.example.com:80', ['network', 'pod-egress-blocked']), after: 'block_egress' },
  { ...to('fresh.example.com:80', ['name', 'dns-upstream-timeout']), after: 'silence_upstream' },
  { ...to('orders', ['network', 'mtu-blackhole']), after: 'limit_size' },
];

const acrossFaults = ({ roles }: Trial): ReachRow[] => [
  {
    ...to('late', ['service-rules', 'service-proxy-broken'], new RegExp(`"nodes":\\["${roles.peer}"`)),
    after: 'stall_proxy',
  },
  // The same node's older rules still work.
  to('orders'),
  // A cut this fresh may be placed only between the two nodes.
  {
    ...to('orders', ['network', 'overlay-broken'], new RegExp(`"nodes":\\[[^\\]]*"${roles.faulty}"`)),
    after: 'cut_overlay',
  },
  // This path does not cross the cut.
  to('checkout'),
  { ...to('orders'), after: 'mend_overlay' },
];

const SERVICE_CODES = tenants('service-port-unknown', 'service-backend-refuses', 'service-no-endpoints');
const fault = 'reach-services';

export const REACH: Scenario[] = [
  {
    name: 'reach-services-short',
    fault,
    expect: SERVICE_CODES,
    judge: judgeReach(() => COMMONEST),
    ci: true,
    shortForm: true,
  },
  {
    name: 'reach-services',
    fault,
    expect: [...SERVICE_CODES, ...tenants('target-unreachable')],
    judge: judgeReach(() => [...COMMONEST, ...RARER]),
  },
  {
    name: 'reach-cluster-faults',
    fault,
    faultyNode: 'without-dns',
    expect: [{ code: 'service-proxy-broken' }, { code: 'overlay-broken' }],
    judge: judgeReach(acrossFaults),
  },
  {
    name: 'reach-other-cluster-faults',
    fault,
    faultyNode: 'without-dns',
    expect: ACROSS_OTHER_FAULTS.map(({ broken }) => ({ code: broken?.[1] ?? '' })),
    judge: judgeReach(() => ACROSS_OTHER_FAULTS),
  },
];
