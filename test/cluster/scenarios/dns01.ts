import type { Expectation, Scenario } from '../scenario.ts';

const SHOP = 'shop.example.com';
const CACHED_SECONDS = 6;
const CNAME = 'acme-dns01-cname-mismatch';
const MISSING = 'acme-dns01-record-missing';
const BLOCKED = 'acme-dns01-check-blocked';

const tenant = (code: string, host: string): Expectation => ({
  code,
  names: [host],
  severity: 'warning',
  scope: 'tenant',
});

const STUCK = tenant('certificate-not-issued', SHOP);

const swept = (fault: string, expect: Expectation[], more: Partial<Scenario> = {}): Scenario => ({
  name: fault,
  fault,
  expect,
  bySweep: {},
  repairs: true,
  ...more,
});

export const DNS01: Scenario[] = [
  swept('dns01-cname-not-followed', [tenant(CNAME, SHOP)]),
  swept('dns01-secondary-stale', [tenant(MISSING, SHOP)]),
  swept('dns01-split-horizon', [tenant(BLOCKED, SHOP)]),
  swept('dns01-stale-denial', [tenant(BLOCKED, SHOP)]),
  swept('dns01-servers-unreachable', [tenant(BLOCKED, SHOP)]),
  swept(
    'dns01-names-in-no-ingress',
    [
      tenant(CNAME, '*.apps.example.com'),
      tenant(CNAME, 'moved.example.com'),
      tenant(MISSING, 'refused.example.com'),
      tenant(MISSING, 'old.example.com'),
    ],
    { ci: true },
  ),
  swept('dns01-wildcard-certificate', [{ ...tenant(CNAME, SHOP), names: ['*.example.com', 'example.com', SHOP] }]),
  swept('dns01-names-in-no-ingress', [tenant(CNAME, '*.apps.example.com')], {
    name: 'dns01-name-under-wildcard',
    bySweep: { names: ['live.apps.example.com'], steps: [{ run: 'serve_covered_name', holdSeconds: 0 }] },
    repairs: false,
  }),
  // The repairs above end the Challenge. Here it stays, so only the replay can tell that each fault has gone.
  swept('dns01-mended', [STUCK], {
    repairs: false,
    bySweep: {
      steps: [
        { run: 'add_cname', holdSeconds: 0, sweep: [tenant(CNAME, SHOP)] },
        { run: 'write_to_one_server', holdSeconds: 0, sweep: [tenant(MISSING, SHOP)] },
        { run: 'hide_zone', holdSeconds: CACHED_SECONDS, sweep: [tenant(BLOCKED, SHOP)] },
        { run: 'show_zone', holdSeconds: CACHED_SECONDS },
      ],
    },
  }),
  {
    name: 'healthy-dns01-wildcard',
    fault: 'healthy-dns01-wildcard',
    expect: [],
    bySweep: {
      steps: [
        { run: 'publish_txt', holdSeconds: 0, sweep: [] },
        { run: 'recursive_only', holdSeconds: 1, sweep: [] },
      ],
    },
  },
];
