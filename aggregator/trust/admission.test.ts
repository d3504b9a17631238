import { createLocalJWKSet, exportJWK, generateKeyPair, SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { createAdmission } from './admission.ts';

const [cluster, stranger] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
const signingKeys = createLocalJWKSet({ keys: [{ ...(await exportJWK(cluster.publicKey)), kid: 'k' }] });
const fresh = { namespace: 'ns', gaps: [], agentPods: [{ uid: 'u', node: 'node1', network: 'pod' }] };
const admit = (token, state = {}) => createAdmission({ signingKeys, inventory: () => ({ ...fresh, ...state }) })(token);

function sign({ aud = 'whydns', expires = '1h', kid = 'k', key = cluster.privateKey, ...claims } = {}) {
  const usual = { namespace: 'ns', serviceaccount: { name: 'whydns-agent-pod' }, pod: { name: 'p', uid: 'u' } };
  return new SignJWT({ aud, 'kubernetes.io': { ...usual, node: { name: 'claimed' }, ...claims } })
    .setProtectedHeader({ alg: 'ES256', kid })
    .setExpirationTime(expires)
    .sign(key);
}

test('the inventory gives the node, and the token does only while pods cannot be seen', async () => {
  expect(await admit(await sign())).toEqual({ identity: { node: 'node1', network: 'pod', podName: 'p', podUid: 'u' } });
  const token = await sign({ pod: { name: 'q', uid: 'new' } });
  expect(await admit(token)).toMatchObject({ retry: true });
  expect(await admit(token, { staleSince: 1 })).toMatchObject({ identity: { node: 'claimed' } });
  expect(await admit(token, { gaps: [{ resource: 'agent pods' }] })).toMatchObject({ identity: { node: 'claimed' } });
});

test.each([
  [/audience/, { aud: 'https://kubernetes.default.svc' }, false],
  [/expired/, { expires: '-5m' }, false],
  [/signature/, { key: stranger.privateKey }, false],
  [/signing key/, { kid: 'other' }, true],
  [/tenant\/whydns-agent-pod is not/, { namespace: 'tenant' }, false],
  [/ns\/default is not/, { serviceaccount: { name: 'default' } }, false],
  [/other agent/, { serviceaccount: { name: 'whydns-agent-host' } }, false],
  [/not bound/, { pod: undefined }, false],
])('refuses with %s', async (reason, change, retry) => {
  expect(await admit(await sign(change))).toEqual({ refusal: expect.stringMatching(reason), retry });
});

test('refuses what is no signed token, without quoting it', async () => {
  expect(await admit('')).toEqual({ refusal: 'no token was sent', retry: false });
  expect((await admit('x'.repeat(20_000))).refusal).toMatch(/longer than/);
  for (const token of ['a.b.c', new UnsecuredJWT({ aud: 'whydns' }).encode()]) {
    expect(await admit(token)).toEqual({ refusal: 'the token is not a service-account token', retry: false });
  }
});

test("a connection's second call spares the signature's check, but not that of its pod", async () => {
  let checks = 0;
  let inventory = fresh;
  const counted = (...args) => ++checks && signingKeys(...args);
  const admission = createAdmission({ signingKeys: counted, inventory: () => inventory });
  const token = await sign();
  for (const total of [1, 1, 2]) {
    expect(await admission(token)).toHaveProperty('identity');
    expect(checks).toBe(total);
  }
  inventory = { ...fresh, agentPods: [] };
  expect(await admission(token)).toMatchObject({ retry: true });
});
