// Agents get in through a mock API server whose published keys are of no use.
import { json } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { expect, test, vi } from 'vitest';
import { createAdmission } from '../trust/admission.ts';
import { createSigningKeys } from '../trust/signing-keys.ts';
import { createTokenReviews } from '../trust/token-reviews.ts';
import { reply, startFakeApi } from './fake-api-server.ts';
import { reviewToken } from './token-review.ts';

const REVIEWS = '/apis/authentication.k8s.io/v1/tokenreviews';
const POD_ADDRESS = '10.244.2.7';
const IDENTITY = { identity: { node: 'node2', network: 'pod', podName: 'p', podUid: 'u' } };
const [signer, other] = [await generateKeyPair('ES256'), await generateKeyPair('ES256')];
const published = async ({ publicKey }, kid) => ({ ...(await exportJWK(publicKey)), kid });
const LACKING = [await published(other, 'other')];

function sign({ header = { kid: 'k' }, key = signer.privateKey, aud = 'whydns', expires = '1h', ...claims } = {}) {
  const usual = { namespace: 'ns', serviceaccount: { name: 'whydns-agent-pod' }, pod: { name: 'p', uid: 'u' } };
  return new SignJWT({ aud: [aud], 'kubernetes.io': { ...usual, ...claims } })
    .setProtectedHeader({ alg: 'ES256', ...header })
    .setExpirationTime(expires)
    .sign(key);
}

const extra = { 'authentication.kubernetes.io/pod-name': ['p'], 'authentication.kubernetes.io/pod-uid': ['u'] };
const user = { username: 'system:serviceaccount:ns:whydns-agent-pod', extra };
const ACCEPTED = { authenticated: true, audiences: ['whydns'], user };

async function start(keys, statusOf = (_token) => ACCEPTED) {
  const fake = await startFakeApi();
  const asked = [];
  fake.handlers.set('/openid/v1/jwks', (response) => reply(response, keys ? 200 : 403, { keys }));
  fake.handlers.set(REVIEWS, async (response) => {
    const { spec } = await json(response.req);
    asked.push(spec);
    reply(response, 201, { status: statusOf(spec.token) });
  });
  const { api } = fake.context;
  const agentPods = [{ uid: 'u', node: 'node2', network: 'pod', addresses: [POD_ADDRESS] }];
  const admit = createAdmission({
    signingKeys: createSigningKeys(() => api.json({ path: '/openid/v1/jwks' }), vi.fn()).find,
    // The clock stands still, so that a slow machine earns no further reviews.
    reviews: createTokenReviews(
      (token) => reviewToken(api, token),
      vi.fn(),
      () => 0,
    ),
    inventory: () => ({ namespace: 'ns', gaps: [], nodes: [], agentPods }),
  });
  return { fake, asked, admit };
}

test.each([
  ['lack the key', LACKING, {}],
  ['cannot be read', undefined, {}],
  ['are none', [], {}],
  ['give its id to two keys', [await published(other, 'k'), await published(signer, 'k')], {}],
  ['hold a broken key', [{ kty: 'EC', crv: 'P-256', kid: 'k', x: 'AA', y: 'AA' }], {}],
  ['lack the key of a token that names none', LACKING, { header: {} }],
])('where the published keys %s, one review admits an agent, even once the API is gone', async (_, keys, change) => {
  const { fake, asked, admit } = await start(keys);
  const token = await sign(change);
  expect(await admit(token, POD_ADDRESS)).toEqual(IDENTITY);
  fake.stop();
  expect([await admit(token), await admit(token)]).toEqual([IDENTITY, IDENTITY]);
  expect(asked).toEqual([{ token, audiences: ['whydns'] }]);
});

test('a key that is published twice needs no review, and a wrong signature under it gets none', async () => {
  const { asked, admit } = await start([await published(signer, 'k'), await published(signer, 'k')]);
  expect(await admit(await sign())).toEqual(IDENTITY);
  expect(await admit(await sign({ key: other.privateKey }))).toMatchObject({ retry: false });
  expect(asked).toEqual([]);
});

test.each([
  ['says no', { error: 'invalid bearer token' }],
  ['names no audience', { ...ACCEPTED, audiences: undefined }],
  ['names another audience', { ...ACCEPTED, audiences: ['https://kubernetes.default.svc'] }],
  ['names a person', { ...ACCEPTED, user: { username: 'ns:whydns-agent-pod', extra } }],
  ['names another account', { ...ACCEPTED, user: { username: 'system:serviceaccount:shop:whydns-agent-pod', extra } }],
  ['names no pod', { ...ACCEPTED, user: { username: user.username } }],
])("the token's own word counts for nothing where the review %s", async (_, status) => {
  const { asked, admit } = await start(LACKING, () => status);
  expect(await admit(await sign())).toHaveProperty('refusal');
  expect(asked).toHaveLength(1);
});

test('a review that is denied is a refusal to try again after', async () => {
  const { fake, admit } = await start(LACKING);
  fake.handlers.set(REVIEWS, (response) => reply(response, 403, {}));
  expect(await admit(await sign())).toEqual({ refusal: expect.stringMatching(/could not be asked/), retry: true });
});

test("tokens that could not be an agent's cost no review, and forged ones do not keep the agent out", async () => {
  const real = await sign();
  const { asked, admit } = await start(LACKING, (token) => (token === real ? ACCEPTED : {}));
  for (const change of [{ aud: 'x' }, { expires: '-5m' }, { namespace: 'shop' }, { pod: { name: 'q', uid: 'v' } }])
    expect(await admit(await sign(change))).toHaveProperty('refusal');
  expect(asked).toEqual([]);

  const forged = await Promise.all(Array.from({ length: 50 }, () => sign({ key: other.privateKey })));
  const answers = await Promise.all(forged.map((token) => admit(token, '10.244.9.9')));
  expect(answers.filter((answer) => 'identity' in answer)).toEqual([]);
  expect(await admit(real, `::ffff:${POD_ADDRESS}`)).toEqual(IDENTITY);
  expect(asked).toHaveLength(2);
});
