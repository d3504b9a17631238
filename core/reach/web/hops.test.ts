import { expect, test } from 'vitest';
import { readTarget } from '../../basics/target.ts';
import { insideFactsOf, insideTaskOf } from '../inside/task.ts';
import { httpHop } from './http.ts';
import { tlsHop } from './tls.ts';

const NOW = Date.UTC(2030, 0, 1);
const AGENT = { node: 'n1', network: 'pod' };
const DIAL = { from: AGENT, address: '10.96.0.7', port: 443, ending: 'answered' };
const CERTIFICATE = { names: ['web'], nameCount: 1, notBefore: NOW - 1, notAfter: NOW + 1, coversName: true };
const MESHED = { spec: { containers: [{ name: 'istio-proxy' }] } };

const served = (changes = {}) => ({ ending: 'answered', certificate: { ...CERTIFICATE, ...changes } });
const status = (code) => ({ ending: 'answered', status: code });

function measured(web, url = 'https://web/v1') {
  const common = { generatedAt: new Date(NOW).toISOString(), protocol: 'TCP', caller: { namespace: 'shop' } };
  return { ...common, agent: AGENT, target: readTarget(url), fronts: [DIAL], backends: [], web: { ...DIAL, ...web } };
}

function verdictsOf(web, facts) {
  const verdicts = [tlsHop, httpHop].map((judgeHop) => judgeHop({ measurement: measured(web), facts }));
  return verdicts.map(({ hop, findings }) => findings?.[0].code ?? hop.state).join(' ');
}

test.each([
  ['ok ok', { tls: served({ verifyError: 'SELF_SIGNED_CERT_IN_CHAIN' }), http: status(401) }],
  ['ok ok', { tls: served(), http: status(501) }],
  ['ok http-server-error', { tls: served(), http: status(502) }],
  ['ok http-no-answer', { tls: served(), http: { ending: 'closed' } }],
  ['ok unknown', { tls: served(), http: { detail: 'whydns stalled' } }],
  ['tls-certificate-invalid ok', { tls: served({ notAfter: NOW - 1 }), http: status(200) }],
  ['tls-certificate-invalid ok', { tls: served({ notBefore: NOW + 1 }), http: status(200) }],
  ['tls-certificate-invalid ok', { tls: served({ coversName: false }), http: status(200) }],
  ['url-scheme-wrong not-checked', { tls: { ending: 'malformed', portIsPlain: true } }],
  ['tls-handshake-fails not-checked', { tls: { ending: 'timeout' } }],
  ['not-checked not-checked', { ending: undefined, detail: 'the agent is too old' }],
])('gives "%s" for %j', (expected, web) => {
  expect(verdictsOf(web)).toBe(expected);
});

test("an agent's failure is not held against a pod in a mesh", () => {
  expect(verdictsOf({ tls: { ending: 'closed' } }, { pod: MESHED })).toBe('unknown not-checked');
});

test("the pod's handshake outranks the agent's, and the path's status comes from the agent", () => {
  const inside = { dials: [], web: { ...DIAL, tls: served(), http: status(500) } };
  expect(verdictsOf({ tls: served({ coversName: false }), http: status(200) }, { inside })).toBe('ok ok');
});

test("a handshake with the pod's own mesh proxy proves nothing", () => {
  const seen = { tries: [{ ...DIAL, outcome: { ending: 'answered' } }], atHost: [] };
  expect(insideFactsOf(measured({}), seen, {}).dials).toHaveLength(1);
  expect(insideFactsOf(measured({}), seen, MESHED).dials).toEqual([]);
});

test("no secret of a URL goes into the pod's spec", () => {
  const task = JSON.stringify(insideTaskOf(measured({}, 'https://me:secret@web/secret?secret#secret')));
  expect(task).toContain('https://web:443/');
  expect(task).not.toContain('secret');
});
