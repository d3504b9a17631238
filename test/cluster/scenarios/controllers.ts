// Whether a controller takes a host's object, whether its backends answer, and whom a filter in front of it refuses.
import type { Expectation, Scenario } from '../scenario.ts';

const NOT_ADMITTED = 'ingress-not-admitted';
const BACKEND_DOWN = 'ingress-backend-down';
const BLOCKED = 'acme-path-blocked';

const each = (code: string, ...labels: string[]): Expectation[] =>
  labels.map((label) => ({ code, names: [`${label}.example.com`], severity: 'warning', scope: 'tenant' }));

const swept = (fault: string, expect: Expectation[], more: Partial<Scenario> = {}): Scenario => ({
  name: fault,
  fault,
  expect,
  bySweep: {},
  repairs: true,
  ...more,
});

export const CONTROLLERS: Scenario[] = [
  swept('traefik-classes', each(NOT_ADMITTED, 'classless', 'misspelt', 'edited', 'taken')),
  swept('traefik-backends', each(BACKEND_DOWN, 'missing', 'port', 'empty', 'path', 'refusing')),
  // Asking for the Service too shows that the hosts' findings take the place of its own.
  swept('traefik-empty-services', each(BACKEND_DOWN, 'empty', 'path'), {
    bySweep: { names: ['empty.example.com', 'path.example.com', 'empty.shop.svc.cluster.local'] },
    ci: true,
  }),
  swept('traefik-certificates', each('certificate-served-wrong', 'missing', 'elsewhere', 'expired', 'misnamed')),
  swept('traefik-reported', [
    ...each(NOT_ADMITTED, 'middleware', 'entrypoint'),
    ...each('acme-redirect-broken', 'loop'),
    ...each(BACKEND_DOWN, 'dashboard'),
  ]),
  swept(
    'routes-not-admitted',
    [...each(NOT_ADMITTED, 'refused', 'orphan', 'ignored', 'claimed'), ...each(BACKEND_DOWN, 'unresolved')],
    { bySweep: { discoverySeconds: 90 } },
  ),
  swept('ingress-no-class', each(NOT_ADMITTED, 'shop')),
  swept('backend-no-endpoints', each(BACKEND_DOWN, 'shop')),
  swept('waf-blocks-ca', each(BLOCKED, 'shop')),
  swept('filters-by-agent', each(BLOCKED, 'self-check', 'dropped', 'renewal', 'by-address')),
  swept('healthy-allow-list', [{ code: 'ingress-unreachable', severity: 'info' }], { repairs: false }),
];
