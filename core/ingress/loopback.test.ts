import { expect, test } from 'vitest';
import { host } from '../kinds/host.ts';
import { RCODE } from '../probes/answer.ts';
import { denied, fetched, found, ingress, inspectStaged, issuing, OWN } from './links/test-observations.ts';
import { leadsToLoopback } from './loopback.ts';

const PRIVATE = '172.18.0.2';
const at = (...addresses: string[]) => ({
  pod: found(...addresses),
  authority: found(...addresses),
  ownAddresses: [PRIVATE],
  fetches: [
    ...addresses.map((address) => fetched(address, [], { port443: undefined })),
    ...[PRIVATE, OWN].map((address) => fetched(address, [{ status: 404 }])),
  ],
});

test.each([
  ['IPv4', at('127.0.0.1')],
  ['both families', at('127.0.1.1', '::1')],
  ['an Ingress with no address', { ...at('127.0.0.1'), host: { sources: [ingress({ addresses: [] })] } }],
  ['a resolver that filters the answer', { ...at('127.0.0.1'), pod: found() }],
  ['a resolver that refuses the answer', { ...at('127.0.0.1'), pod: { ...found(), rcode: RCODE.refused } }],
  ['a name that only the cluster has', { ...at('127.0.0.1'), authority: denied() }],
  ['a name under localhost', { ...at(), host: { name: 'shop.localhost' }, pod: denied(), authority: denied() }],
])('a host that leads to loopback is not judged: %s', (_, staging) => {
  const { chain, broken } = inspectStaged(staging);
  expect([leadsToLoopback(chain), broken]).toEqual([true, undefined]);
  expect(host.judge(chain.probe, { at: 0, rttMs: 1, ending: 'answered', host: chain.seen })).toBeUndefined();
});

test.each([
  ['only pods get loopback', { ...at('127.0.0.1'), authority: found(OWN) }],
  ['one of its addresses is loopback', at('127.0.0.1', '11.0.0.9')],
  ['its ingress has a public address', { ...at('127.0.0.1'), ownAddresses: [OWN] }],
  ['a public CA is asked for it', { ...at('127.0.0.1'), host: { acme: issuing() } }],
])('a host is still judged if %s', (_, staging) => {
  expect(inspectStaged(staging).broken).toMatchObject({ code: expect.any(String) });
});
