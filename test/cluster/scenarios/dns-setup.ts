import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, SILENCE_SECONDS } from './common.ts';

const PARTIAL_SECONDS = 90;

const named = (name: string, expected: Scenario['expect'][number], more: Partial<Scenario> = {}): Scenario => ({
  name,
  fault: name,
  expect: [expected],
  ...more,
});

export const DNS_SETUP: Scenario[] = [
  named('corefile-typo', { code: 'dns-config-broken', severity: 'critical' }),
  named('corefile-hosts-no-fallthrough', { code: 'dns-config-broken', severity: 'critical' }),
  named('corefile-rejected', { code: 'dns-config-broken', severity: 'warning' }),
  named('dns-rights-missing', { code: 'dns-api-disconnected' }),
  named('masquerade-missing', { code: 'pod-egress-blocked', nodes: FAULTY }, { faultyNode: 'without-dns' }),
  named(
    'masquerade-missing-at-replica',
    { code: 'pod-egress-blocked', nodes: FAULTY },
    { fault: 'masquerade-missing', faultyNode: 'with-dns' },
  ),
  named(
    'masquerade-missing-everywhere',
    { code: 'pod-egress-blocked', nodes: EVERY_NODE },
    { limitSeconds: PARTIAL_SECONDS },
  ),
  { name: 'egress-denied-by-design', fault: 'egress-denied-by-design', expect: [], holdSeconds: SILENCE_SECONDS },
  named('stub-domain-dead', { code: 'dns-zone-forward-broken', names: ['consul'] }),
  named('upstream-udp-only', { code: 'dns-upstream-tcp-blocked' }, { limitSeconds: PARTIAL_SECONDS }),
  named(
    'upstream-drops-some',
    { code: 'dns-upstream-loss', nodes: FAULTY },
    { faultyNode: 'with-dns', limitSeconds: PARTIAL_SECONDS },
  ),
];
