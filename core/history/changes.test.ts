import { expect, test } from 'vitest';
import { decodeState, EMPTY_STATE, encodeState } from '../report/stored-state.ts';
import { createChangeLog, MAX_CHANGES } from './changes.ts';
import { leadsOf } from './leads.ts';
import { readSince } from './since.ts';
import { wider } from './widest.ts';

const START = Date.UTC(2026, 0, 1);
const at = (seconds) => new Date(START + seconds * 1000).toISOString();
const COREFILE =
  '.:53 {\n    kubernetes cluster.local\n    route53 a.test {\n        aws_access_key ID hunter2\n    }\n}\n';
const TYPO = COREFILE.replace('local', 'locl');
const node = (name, bootId = 'first') => ({ name, bootId, readySince: 0 });
const pod = (revision = 'aaa', more = {}) => ({
  namespace: 'kube-system',
  name: `coredns-${revision}-x1`,
  labels: { app: 'dns', 'pod-template-hash': revision },
  createdAt: 0,
  corefile: COREFILE,
  corefileIn: 'coredns',
  ...more,
});
const edited = (corefile, more = {}) => ({
  dnsPods: [pod('aaa', { corefile, ...more }), pod('aaa', { corefile, ...more })],
});
const proxy = (more = {}) => ({
  network: {
    workloads: [
      {
        role: 'proxy',
        product: 'kube-proxy',
        namespace: 'k',
        name: 'p',
        revision: '1',
        images: ['p:1'],
        desired: 2,
        ...more,
      },
    ],
  },
});
const USUAL = { loaded: true, gaps: [], nodes: [node('n1'), node('n2')], dnsPods: [pod(), pod()], ...proxy() };

function look(log, from, to, change = {}, startedAt = 0) {
  const inventory = { ...USUAL, ...change };
  const service = { selector: change.selector ?? { app: 'dns' }, endpoints: change.endpoints ?? [] };
  for (let second = from; second <= to; second++)
    log.look({ now: START + second * 1000, startedAt: START + startedAt * 1000, inventory, dns: { service } });
  return log;
}
const settled = () => look(createChangeLog(), 0, 99);

function restarted(log) {
  const state = decodeState(encodeState({ ...EMPTY_STATE, changes: log.changes(), baseline: log.baseline() }));
  return createChangeLog(state.changes, state.baseline);
}

test.each([
  ['corefile', 'kube-system/coredns', edited(TYPO), '"kubernetes cluster.local" became "kubernetes cluster.locl"'],
  ['rollout', 'kube-system/coredns', { dnsPods: [pod(), pod(), pod('bbb')] }, 'a rollout of cluster DNS'],
  ['scale', 'kube-system/coredns', { dnsPods: [] }, 'from 2 to 0 pods'],
  ['rollout', 'k/p', proxy({ revision: '2', images: ['p:2'] }), 'to p:2'],
  ['scale', 'k/p', proxy({ desired: 1 }), 'from 2 to 1 pod'],
  ['node-joined', 'n3', { nodes: [...USUAL.nodes, node('n3')], ...proxy({ desired: 3 }) }, 'n3 joined'],
  ['node-left', 'n2', { nodes: [node('n1')] }, 'n2 left'],
  ['node-rebooted', 'n2', { nodes: [node('n1'), node('n2', 'second')] }, 'n2 rebooted'],
])('a change of the kind %s to %s is noticed once, also by the next aggregator', (kind, name, change, words) => {
  const wanted = { kind, name, summary: expect.stringContaining(words) };
  expect(look(settled(), 100, 120, change).changes()).toMatchObject([{ ...wanted, at: at(100) }]);
  expect(look(restarted(settled()), 200, 280, change, 200).changes()).toMatchObject([{ ...wanted, notBefore: at(99) }]);
});

test('a DaemonSet that goes is scaled to nothing, unless it may only be unread', () => {
  expect(look(settled(), 100, 101, { network: undefined }).changes()).toMatchObject([{ kind: 'scale', name: 'k/p' }]);
  expect(look(restarted(settled()), 200, 300, { network: undefined }, 200).changes()).toEqual([]);
});

test('an edit while the aggregator was down has the date of its ConfigMap', () => {
  const [change] = look(restarted(settled()), 200, 201, edited(TYPO, { corefileChangedAt: START + 150_000 })).changes();
  expect([change.at, change.notBefore]).toEqual([at(150), undefined]);
});

test.each([
  ['an API outage', { staleSince: 1, nodes: [node('n1')], dnsPods: [] }, 20],
  ['lists that are not read yet', { dnsPods: [], endpoints: [{}], network: undefined }, 20],
  ['a ConfigMap that is not read yet', edited(undefined), 20],
  ['a denied permission', { dnsPods: [], gaps: [{ resource: 'DNS pods' }] }, 20],
  ['a Service that selects nothing', { dnsPods: [], selector: { app: 'typo' } }, 20],
  ['a pod that is replaced', { dnsPods: [pod()] }, 1],
])('no change comes of %s', (_, change, seconds) => {
  const log = look(restarted(settled()), 200, 200 + seconds, change, 200);
  expect(look(log, 201 + seconds, 300, {}, 200).changes()).toEqual([]);
});

test('a diff shows that a secret changed, and never the secret', () => {
  const log = look(settled(), 100, 100, edited(COREFILE.replace('hunter2', 'hunter3')));
  expect(log.changes()[0].diff).toMatch(/^- +…\n\+ +…$/m);
  expect(JSON.stringify([log.changes(), log.baseline()])).not.toContain('hunter');
});

test('diffs and lists are bounded, and nodes do not push out an edit', () => {
  const log = look(settled(), 100, 100, edited(COREFILE + 'a.test {\n}\n'.repeat(100)));
  expect(log.changes()[0].diff.split('\n')).toHaveLength(41);
  for (let second = 101; second < 300; second++) look(log, second, second, { nodes: [node(`m${second}`)] });
  expect(log.changes()).toHaveLength(MAX_CHANGES + 2);
});

test('a finding names only the related changes just before it', () => {
  const changes = look(settled(), 100, 100, { ...edited(TYPO), nodes: [node('n1'), node('n2', 'second')] }).changes();
  const leads = (code, seconds, nodes) =>
    leadsOf({ code, severity: 'critical', since: START + seconds * 1000, nodes }, changes);
  expect(leads('dns-config-broken', 104)).toEqual([
    expect.stringMatching(/not proof: 4 s before this began, the Corefile/),
  ]);
  expect(leads('overlay-broken', 104, ['n2'])).toEqual([expect.stringMatching(/n2 rebooted$/)]);
  expect([leads('overlay-broken', 104, ['n1']), leads('dns-slow', 90), leads('dns-slow', 800)].flat()).toEqual([]);
});

test('the widest firm blame is kept', () => {
  const blaming = (nodes, tied) => ({ since: 1, severity: 'critical', nodes, tied });
  const steps = [blaming(['a', 'b', 'c'], true), blaming(['a']), blaming(['a', 'b']), blaming(['b'])];
  expect(steps.reduce(wider).nodes).toEqual(['a', 'b']);
});

test.each([
  [' 2H', START - 7_200_000],
  ['1d12h', START - 129_600_000],
  ['2025-12-31 23:00+01:00', START - 7_200_000],
  ['2', undefined],
  ['', undefined],
  ['2025-12-31T23:00:00', undefined],
])('--since "%s" is read', (typed, wanted) => {
  expect(readSince(typed, START)).toBe(wanted);
});
