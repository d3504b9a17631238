import { expect, test } from 'vitest';
import { explainFromInside } from './explain.ts';
import { lookUpInside } from './lookup.ts';

const FILE = 'search shop.svc.cluster.local\nnameserver 10.96.0.10\noptions ndots:5\n';
const FULL = 'db.shop.svc.cluster.local';

function seen({ resolvConf = FILE, hostsFile = '', silent = false, exists = true } = {}) {
  const queries = [FULL, 'db.corp.test', 'db'].flatMap((name) =>
    ['A', 'AAAA'].map((type) => {
      const isKnown = exists && name === FULL;
      const answers = isKnown && type === 'A' ? [{ name, type, ttl: 5, data: '10.96.0.7' }] : [];
      const answer = { name, rcode: isKnown ? 0 : 3, authoritative: true, answers, authorities: [], additionals: [] };
      const outcome = silent ? { ending: 'timeout', rttMs: 2500 } : { ending: 'answered', rttMs: 1, answer };
      return { name, type, server: '10.96.0.10', outcomes: [outcome] };
    }),
  );
  return { resolvConf, hostsFile, queries };
}

function explain(inside, findings = [], byAgent = {}) {
  const predicted = { name: 'db', namespace: 'shop', lookups: [], notes: [], findings };
  return explainFromInside({ ...predicted, ...lookUpInside(predicted, seen(byAgent)) }, seen(inside), 'web');
}

const BY_POLICY = { code: 'dns-blocked-by-policy', severity: 'warning', summary: 'blocked over UDP' };
const OVER_TCP = { ...BY_POLICY, summary: 'blocked over TCP' };
const NOT_FOUND = { code: 'service-not-found', severity: 'warning', summary: '' };

test.each([
  ['as predicted', [{}], []],
  ['a harmless edit', [{ resolvConf: FILE.replace('ndots:5', 'ndots:2') }], []],
  ['a changed search list', [{ resolvConf: FILE.replace(/search.*/, 'search corp.test') }], ['pod-dns-misconfigured']],
  ['a hosts entry that shadows', [{ hostsFile: '10.1.1.1 db' }], ['pod-dns-misconfigured']],
  ['silence in the pod alone', [{ silent: true }], ['pod-traffic-blocked']],
  ['silence that a policy explains', [{ silent: true }, [BY_POLICY]], ['dns-blocked-by-policy']],
  ['a policy that nothing enforces', [{}, [BY_POLICY]], []],
  ['a block of TCP, which is not measured', [{}, [OVER_TCP]], ['dns-blocked-by-policy']],
  ['a missing Service', [{ exists: false }, [NOT_FOUND], { exists: false }], ['service-not-found']],
  ['a name that only the pod knows', [{ hostsFile: '10.1.1.1 db' }, [NOT_FOUND], { exists: false }], []],
])('%s', (_, setup, codes) => {
  const { findings, status } = explain(...setup);
  expect(findings.map(({ code }) => code)).toEqual(codes);
  expect(status).toBe(codes.length > 0 ? 'degraded' : 'healthy');
});

test('silence for the agent too is not blamed on the pod', () => {
  expect(explain({ silent: true }, [], { silent: true })).toMatchObject({ status: 'degraded', findings: [] });
});
