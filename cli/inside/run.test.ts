import { create } from '@bufbuild/protobuf';
import type { V1EphemeralContainer } from '@kubernetes/client-node';
import { expect, test } from 'vitest';
import { ApiError } from '../../core/api/api-error.ts';
import { InsideTaskSchema } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { runInside } from './run.ts';

const DONE = { terminated: { exitCode: 0 } };

async function runWith({ metadata = {}, spec = {}, status = {}, state = DONE, allowed = true, refuses = false } = {}) {
  const events = [];
  let added: V1EphemeralContainer | undefined;
  async function json({ path, body }) {
    if (path.includes('accessreviews')) return { status: { allowed } };
    if (path.includes('/whydns/pods'))
      return { items: [{ spec: { containers: [{ name: 'agent', image: 'agent:1' }] } }] };
    if (path.includes('/log?')) return { resolvConf: 'nameserver 10.0.0.1', fromTheFuture: 1 };
    if (body && refuses) throw new ApiError(403, { message: 'violates PodSecurity' });
    if (body) {
      events.push('added');
      [added] = body.spec.ephemeralContainers;
    }
    const ephemeralContainerStatuses = [
      { name: 'earlier', state: DONE },
      { name: added?.name, state },
    ];
    return {
      metadata,
      spec: { containers: [{ name: 'app' }], ...spec },
      status: { podIP: '10.1.0.1', ephemeralContainerStatuses, ...status },
    };
  }
  const options = { announce: () => events.push('announced'), waitMs: 200 };
  const run = await runInside(
    { namespace: 'whydns', json },
    { namespace: 'shop', name: 'web' },
    create(InsideTaskSchema),
    options,
  );
  return { ...run, events, added };
}

const limited = (...limits) => ({
  containers: limits.map((memory) => ({ name: 'app', resources: { limits: { memory } } })),
});

test('warns first, and gives each container a new name', async () => {
  const [first, second] = [await runWith(), await runWith({ spec: limited('32Mi', '1Gi') })];
  expect(first).toMatchObject({ events: ['announced', 'added'], seen: { resolvConf: 'nameserver 10.0.0.1' } });
  expect(second.added.name).not.toBe(first.added.name);
});

test.each([
  [{}, undefined],
  [{ securityContext: { runAsUser: 0 } }, 65_532],
  [{ securityContext: { runAsUser: 1000 } }, 1000],
  [
    {
      containers: [
        { name: 'istio-proxy', securityContext: { runAsUser: 1337 } },
        { name: 'app', securityContext: { runAsUser: 7 } },
      ],
    },
    7,
  ],
])('in the pod %j it runs as %s', async (spec, user) => {
  expect((await runWith({ spec })).added.securityContext.runAsUser).toBe(user);
});

test.each([
  ['static pod', { metadata: { annotations: { 'kubernetes.io/config.mirror': 'x' } } }],
  ['has finished', { status: { phase: 'Succeeded' } }],
  ['limit is 64 MiB', { spec: limited('32Mi', '33554432') }],
  ['you lack patch on pods/ephemeralcontainers and get on pods/log', { allowed: false }],
  ['violates PodSecurity', { refuses: true }],
])('leaves the pod alone, and says "%s"', async (why, setup) => {
  expect(await runWith(setup)).toMatchObject({ refusal: expect.stringContaining(why), added: undefined });
});

test.each([
  ['imagePullSecrets', { waiting: { reason: 'ErrImagePull', message: '401' } }],
  ['too old', { terminated: { exitCode: 1, message: 'whydns agent: WHYDNS_NETWORK must be one of pod, host' } }],
  ['OOMKilled', { terminated: { exitCode: 137, reason: 'OOMKilled' } }],
  ['did not finish', { waiting: { reason: 'ContainerCreating' } }],
])('says "%s" for a container that gives no result', async (why, state) => {
  expect((await runWith({ state })).refusal).toContain(why);
});
