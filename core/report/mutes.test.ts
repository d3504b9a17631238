import { expect, test } from 'vitest';
import { cutObject } from '../../aggregator/inventory/ingress/objects.ts';
import { muteOf } from './mutes.ts';

const now = Date.parse('2030-01-15T00:00:00Z');
const cut = { code: 'overlay-broken', severity: 'critical', nodes: ['n1', 'n2'] };
const host = { code: 'host-record-missing', severity: 'warning', names: ['a.test'], tenant: { namespace: 'shop' } };

test.each([
  ['its code', cut, [{ code: 'overlay-broken' }], true],
  ['another code', cut, [{ code: 'agent-missing' }], false],
  ['one of its nodes', cut, [{ node: 'n1' }], false],
  ['each of its nodes', cut, [{ node: 'n1' }, { node: 'n2' }], true],
  ['a node, where it blames none', host, [{ node: 'n1' }], false],
  ['its name', host, [{ name: 'a.test' }], true],
  ['its namespace', host, [{ namespace: 'shop' }], true],
  ["a namespace, where it is the cluster's", cut, [{ namespace: 'shop' }], false],
  ['its code, until now', cut, [{ code: 'overlay-broken', until: now }], false],
])('a finding and mutes of %s', (_, finding, mutes, muted) => {
  expect(muteOf(finding, { now, settings: { mutes }, inventory: { hosts: [] } }) !== undefined).toBe(muted);
});

test.each([
  ['a reason', host, 'shop', 'moving', undefined, 'moving'],
  ['a date to come', host, 'shop', 'moving', '2030-01-15', 'moving'],
  ['a date gone by', host, 'shop', 'moving', '2030-01-14', undefined],
  ['a date that cannot be read', host, 'shop', 'moving', 'next week', undefined],
  ['an empty date', host, 'shop', 'moving', '', undefined],
  ['"false" for a reason', host, 'shop', 'False', undefined, undefined],
  ["another team's Ingress", host, 'blog', 'moving', undefined, undefined],
  ["a finding of the cluster's", { ...host, tenant: undefined }, 'shop', 'moving', undefined, undefined],
])('an annotation with %s', (_, finding, namespace, reason, until, expected) => {
  const annotations = { 'whydns/mute': reason, 'whydns/mute-until': until };
  const { mute } = cutObject({ metadata: { name: 'web', annotations } }, 'Ingress', 'v1');
  const hosts = [{ name: 'a.test', namespace: 'shop', sources: [{ namespace, mute }] }];
  expect(muteOf(finding, { now, settings: { mutes: [] }, inventory: { hosts } })?.reason).toBe(expected);
});

const muted = (name: string, namespace = 'shop') => ({
  name,
  namespace,
  sources: [{ namespace, mute: { reason: 'moving' } }],
});
const unmuted = (name: string, namespace = 'shop') => ({ name, namespace, sources: [{ namespace }] });
const wasMuted = { ...host, tenant: { namespace: 'shop', mute: { reason: 'moving' } } };
const shared = { ...host, names: ['a.test', 'b.test'], tenant: {} };

test.each([
  ['whose muted Ingress was deleted', wasMuted, [], [], true],
  ['whose annotation was removed', wasMuted, [unmuted('a.test')], [], false],
  ['about two muted hosts', shared, [muted('a.test'), muted('b.test', 'blog')], [], true],
  ['about a muted host and another', shared, [muted('a.test'), unmuted('b.test')], [], false],
  ['about a muted host and a deleted one', shared, [muted('a.test')], [], true],
  [
    'about a muted host and a muted namespace',
    shared,
    [muted('a.test'), unmuted('b.test', 'blog')],
    [{ namespace: 'blog' }],
    true,
  ],
])('a finding %s', (_, finding, hosts, mutes, isMuted) => {
  expect(muteOf(finding, { now, settings: { mutes }, inventory: { hosts } }) !== undefined).toBe(isMuted);
});
