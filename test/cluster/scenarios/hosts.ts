import type { Expectation, Scenario } from '../scenario.ts';

const WWW = 'www.example.com';
const GRACE_SECONDS = 30;

const tenant = (code: string, host: string): Expectation[] => [
  { code, names: [host], severity: 'warning', scope: 'tenant' },
];

/** A case that a sweep must blame on one host, and no longer once it is repaired. */
const swept = (fault: string, code: string, host: string, more: Partial<Scenario> = {}): Scenario => ({
  name: fault,
  fault,
  expect: tenant(code, host),
  bySweep: {},
  repairs: true,
  ...more,
});

export const HOSTS: Scenario[] = [
  swept('name-without-suffix', 'acme-name-not-issuable', 'shop.corp.test'),
  swept('address-reserved', 'acme-name-not-issuable', WWW),
  swept('caa-forbids', 'acme-name-not-issuable', 'store.example.com'),
  swept('ingress-deadlock', 'ingress-no-address', 'ssl.example.com', { ci: true }),

  swept('domain-unregistered', 'domain-not-registered', 'cm-myapp-dev.dev'),
  swept('record-missing', 'host-record-missing', 'new.example.com'),
  swept('record-missing-no-object', 'host-record-missing', 'planned.example.com', {
    bySweep: { names: ['planned.example.com'] },
  }),
  swept('record-missing-httproute', 'host-record-missing', 'route.example.com', { bySweep: { discoverySeconds: 90 } }),
  swept('negative-cache', 'host-record-negative-cached', 'late.example.com'),
  swept('zone-servfail', 'host-lookup-fails', 'www.lame-shop.dev'),
  swept('record-wrong-target', 'host-record-wrong-target', 'moved.example.com'),
  swept('split-horizon', 'split-horizon', WWW),

  swept('ingress-port-closed', 'ingress-unreachable', WWW),
  swept('ingress-no-hairpin', 'ingress-unreachable', WWW),
  swept('proxy-protocol', 'proxy-protocol-mismatch', WWW),
  swept('redirect-away', 'acme-redirect-broken', WWW),
  swept('redirect-loop', 'acme-redirect-broken', WWW),
  swept('path-needs-password', 'acme-path-blocked', WWW),
  swept('path-leads-to-login', 'acme-path-blocked', WWW),
  swept('solver-not-routed', 'acme-solver-unrouted', WWW),
  swept('solver-never-presented', 'acme-solver-unrouted', WWW),
  swept('solver-no-endpoints', 'acme-solver-unrouted', WWW),

  { name: 'healthy-hosts', fault: 'healthy-hosts', expect: [], bySweep: {} },
  {
    name: 'issuance',
    fault: 'issuance',
    expect: [],
    bySweep: {
      steps: [
        { run: 'get_address', holdSeconds: 15, sweep: tenant('host-record-missing', 'fresh.example.com') },
        { run: 'get_record', holdSeconds: 3 },
        { run: 'present_challenge', holdSeconds: 10 },
        { run: 'start_solver', holdSeconds: 3, sweep: [] },
        { run: 'finish', holdSeconds: 5 },
      ],
    },
  },
  {
    name: 'record-missing-after-grace',
    fault: 'record-missing',
    expect: tenant('host-record-missing', 'new.example.com'),
    hostGraceSeconds: GRACE_SECONDS,
    // The grace begins with the objects, a moment before staging ends.
    silentSeconds: GRACE_SECONDS - 5,
    limitSeconds: GRACE_SECONDS + 30,
    repairs: true,
  },
  {
    name: 'wildcard-record-lost',
    fault: 'wildcard-record-lost',
    expect: [
      {
        code: 'host-record-missing',
        scope: 'tenant',
        names: Array.from({ length: 30 }, (_, index) => `h${index + 1}.apps.example.com`),
      },
    ],
    hostGraceSeconds: GRACE_SECONDS,
    limitSeconds: GRACE_SECONDS + 45,
    repairs: true,
  },
  {
    name: 'upstream-silent-with-hosts',
    fault: 'upstream-silent-with-hosts',
    expect: [{ code: 'dns-upstream-timeout' }],
    // Otherwise the grace alone would keep the hosts' findings away.
    hostGraceSeconds: 1,
    holdSeconds: 20,
    repairs: true,
  },
];
