import { expect, test } from 'vitest';
import { createEventWriter } from './events.ts';

const finding = (id, more) => ({
  id,
  code: 'overlay-broken',
  nodes: [id],
  names: [],
  summary: 'S.',
  fix: 'F.',
  ...more,
});
const services = [
  { namespace: 'whydns', name: 'whydns' },
  { namespace: 'shop', name: 'web' },
];
const topology = { dns: { domain: 'cluster.local', service: { namespace: 'kube-system', name: 'kube-dns' } } };

function start(alreadyTold = []) {
  const sent = [];
  const recordEvent = async ({ type, reason, regarding }) =>
    sent.push(`${type} ${reason} ${regarding.kind}/${regarding.name}`);
  const writer = createEventWriter({ recordEvent }, alreadyTold);
  return (seconds, findings, muted = []) => {
    const snapshot = { now: 1e9 + seconds * 1000, inventory: { loaded: true, namespace: 'whydns', services } };
    writer.update(findings, { snapshot, topology, findings: [...findings, ...muted] });
    return sent.splice(0);
  };
}

const cut = finding('n1');
const OPENED = ['Warning OverlayBroken Node/n1'];
const CLEARED = ['Normal OverlayBrokenCleared Node/n1'];

test('a finding is told of when it opens and clears, and one that comes back only after five minutes', () => {
  const at = start();
  expect(at(0, [cut])).toEqual(OPENED);
  expect(at(10, [cut])).toEqual([]);
  expect(at(20, [])).toEqual(CLEARED);
  expect(at(30, [cut])).toEqual([]);
  expect(at(40, [])).toEqual([]);
  expect(at(50, [cut])).toEqual([]);
  expect(at(300, [cut])).toEqual(OPENED);
});

test.each([
  [{ objects: [{ kind: 'Ingress', name: 'shop' }] }, 'Ingress/shop'],
  [{ names: ['web.shop.svc.cluster.local'] }, 'Service/web'],
  [{ code: 'dns-upstream-timeout' }, 'Service/kube-dns'],
  [{ code: 'config-invalid' }, 'Service/whydns'],
])('%j is told to %s', (more, object) => {
  expect(start()(0, [finding('a', { nodes: [], ...more })])).toEqual([expect.stringContaining(object)]);
});

test('a storm is spread out, and nothing is lost', () => {
  const at = start();
  const storm = Array.from({ length: 40 }, (_, index) => finding(`n${index}`));
  expect([0, 10, 60, 120].map((seconds) => at(seconds, storm).length)).toEqual([25, 5, 10, 0]);
});

test('after a restart an open finding is not told again, but its end is', () => {
  const at = start(['n1']);
  expect(at(0, [cut])).toEqual([]);
  expect(at(10, [])).toEqual(CLEARED);
});

test('a finding that was muted through a restart is told of when the mute ends', () => {
  const at = start(['n1']);
  expect(at(0, [], [cut])).toEqual([]);
  expect(at(10, [cut])).toEqual(OPENED);
  expect(at(20, [], [cut])).toEqual([]);
});
