import type { Expectation, Scenario } from '../scenario.ts';

const ISSUER = 'certificate-issuer-broken';
const NOT_ISSUED = 'certificate-not-issued';
const SERVED = 'certificate-served-wrong';
const EXPIRING = 'certificate-expiring';

/** One finding for all of these hosts, which are under example.com. */
const shared = (code: string, ...labels: string[]): Expectation => ({
  code,
  names: labels.map((label) => `${label}.example.com`),
  severity: 'warning',
  scope: 'tenant',
});
const each = (code: string, ...labels: string[]): Expectation[] => labels.map((label) => shared(code, label));

const swept = (fault: string, expect: Expectation[], more: Partial<Scenario> = {}): Scenario => ({
  name: fault,
  fault,
  expect,
  bySweep: {},
  repairs: expect.length > 0,
  ...more,
});

export const CERTIFICATES: Scenario[] = [
  swept('default-cert-served', each(SERVED, 'shop'), { ci: true }),
  swept('issuer-wrong-kind', each(ISSUER, 'shop')),
  swept('order-rate-limited', each(NOT_ISSUED, 'shop'), { bySweep: { names: ['shop.example.com'] } }),
  swept('issuers-broken', [
    ...each(ISSUER, 'signed', 'vault', 'external', 'unrouted'),
    shared(ISSUER, '*.apps', 'apps'),
  ]),
  swept('issuances-stuck', [
    ...each(NOT_ISSUED, 'denied', 'renewal', 'unasked', 'refused'),
    shared('host-record-missing', 'absent'),
  ]),
  swept('certificates-served-wrong', [
    ...each(SERVED, 'expired', 'names', 'older', 'stale', 'elsewhere', 'untls', 'through'),
    ...each(EXPIRING, 'overdue', 'manual', 'brief'),
  ]),
  swept('certificates-reported', [...each(SERVED, 'staging', 'chain', 'a.deep'), ...each(NOT_ISSUED, 'second')]),
  swept('gateway-secret-elsewhere', each(SERVED, 'route'), { bySweep: { discoverySeconds: 90 } }),
  swept('healthy-issued', []),
  swept('healthy-certificates', []),
];
