import { expect, test } from 'vitest';
import { joinSetupFailures, slimSetupEvent } from './setup-failures.ts';

const CONTAINERD = 'failed to setup network for sandbox "800f1a": ';
const at = (seconds) => new Date(seconds * 1000).toISOString();
const event = (seconds, { words = `${CONTAINERD}no IP left`, uid = 'u', until = seconds, ...rest } = {}) =>
  slimSetupEvent({
    metadata: { namespace: 'shop', creationTimestamp: at(seconds), managedFields: [{ time: at(until) }] },
    involvedObject: { kind: 'Pod', name: 'cart', uid },
    reason: 'FailedCreatePodSandBox',
    message: `Failed to create pod sandbox: rpc error: code = Unknown desc = ${words}`,
    source: { host: 'n2' },
    lastTimestamp: '2001-01-01T00:00:00Z',
    ...rest,
  });

test.each([
  CONTAINERD,
  'failed to create pod network sandbox k8s_cart_shop_u_0(800f1a): ',
  'failed to set up sandbox container "800f1a" network for pod "cart": ',
])("keeps the plugin's error after: %s", (preamble) => {
  expect(event(1, { words: `${preamble}no IP left` }).error).toBe('no IP left');
});

test('leaves out a sandbox that fails for another reason, and an Event from no node', () => {
  expect(event(1, { words: 'failed to get sandbox image "pause"' })).toBeUndefined();
  expect(event(1, { source: {} })).toBeUndefined();
});

test("joins a pod's latest run of failures, on the API server's clock", () => {
  const events = [
    event(100),
    event(1000),
    event(1012),
    event(1024, { count: 5, until: 1072 }),
    event(1030, { uid: 'v' }),
  ];
  expect(joinSetupFailures(events)).toEqual([
    {
      node: 'n2',
      namespace: 'shop',
      pod: 'cart',
      attempts: 7,
      firstAt: 1_000_000,
      lastAt: 1_072_000,
      error: 'no IP left',
    },
  ]);
});

test('keeps the 500 pods that failed last', () => {
  const runs = joinSetupFailures(
    Array.from({ length: 600 }, (_, index) => event(index, { uid: `${index}`, count: 3 })),
  );
  expect([runs.length, runs[0].lastAt, runs.at(-1).lastAt]).toEqual([500, 599_000, 100_000]);
});
