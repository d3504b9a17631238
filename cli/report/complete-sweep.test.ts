import { devNull } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { API_TOKEN, startFakeApi, USER_TOKEN } from '../../test/cli/fake-api.ts';
import { HEALTHY } from '../../test/cli/fake-cluster.ts';
import { temporaryFolder, whydns } from '../../test/cli/whydns.ts';

/** `sweeps` plays the aggregator's routes for sweeps and evidence. Where it gives nothing, they hang. */
async function runAgainst(sweeps, ...args) {
  const pod = {
    metadata: { name: 'a' },
    spec: { containers: [{}] },
    status: { containerStatuses: [{ state: { running: {} } }] },
  };
  const api = await startFakeApi(undefined, {
    serve({ method, url }, answer) {
      const { pathname, searchParams } = new URL(url, 'http://api');
      const reply = /\/(sweeps|evidence)/.test(pathname)
        ? sweeps(`${method} ${pathname.split('/').at(-1)}`, searchParams.get('id'))
        : [200, { ...HEALTHY, items: [pod], data: { 'api-token': btoa(API_TOKEN) } }];
      if (reply) answer(...reply);
    },
  });
  onTestFinished(api.stop);
  return whydns(...args, '--complete', '--kubeconfig', devNull, '-s', api.url, '--token', USER_TOKEN);
}

const sweepAgainst = (sweeps, ...flags) => runAgainst(sweeps, 'sweep', ...flags);

test.each([
  ['refuses the field', [400, { error: 'complete: is no field of this request; use nodes, names, namespaces' }]],
  ['ignores it', [200, HEALTHY]],
])('an older aggregator that %s gives no verdict', async (_, reply) => {
  const { code, stdout, stderr } = await sweepAgainst(() => reply);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringContaining('too old for --complete')]);
});

test('--timeout stops the sweep, and its report is printed', async () => {
  const report = { ...HEALTHY, status: 'unknown', complete: false };
  const reply = (call, id) => [200, call === 'POST stop' ? { running: [], report } : { running: [{ id }] }];
  const { code, json } = await sweepAgainst(reply, '--timeout', '1ms', '-o', 'json');
  expect([code, json().complete]).toEqual([2, false]);
});

test('a sweep that the aggregator has lost is an error', async () => {
  const { code, stderr } = await sweepAgainst(() => [200, { running: [] }]);
  expect([code, stderr]).toEqual([2, expect.stringContaining('probably restarted')]);
});

test('a sweep that has failed in the aggregator is not waited for', async () => {
  const { code, stderr } = await sweepAgainst((call, id) =>
    call === 'POST sweeps' ? [200, { running: [{ id }] }] : [500, { error: 'Internal error.' }],
  );
  expect([code, stderr]).toEqual([2, 'error: The sweep failed. Internal error.\n']);
});

test('a second Ctrl-C ends the command while the aggregator has yet to accept the sweep', async () => {
  const { code, stderr } = await sweepAgainst(() => {
    process.emit('SIGINT');
    process.emit('SIGINT');
  });
  expect([code, stderr]).toEqual([2, expect.stringContaining('Interrupted')]);
}, 10_000);

describe('the evidence of a finished sweep', () => {
  async function bundleAfter(failure) {
    const replies = [failure, [200, { now: 0, series: [] }]];
    const reply = (call) => (call === 'GET evidence' ? replies.shift() : [200, { running: [], report: HEALTHY }]);
    return runAgainst(reply, 'bundle', join(temporaryFolder(), 'bundle.json'));
  }

  test.each([
    ['someone else is downloading', [429, { error: 'Evidence is being sent to someone else.' }]],
    ['the connection breaks', [503, { message: 'error trying to reach service: EOF' }]],
  ])('is asked for again where %s', async (_, failure) => {
    expect(await bundleAfter(failure)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Saved/) });
  });

  test('is not asked for again once the aggregator has lost it', async () => {
    const { code, stderr } = await bundleAfter([404, { error: 'sweep: is the id of no finished sweep' }]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('no longer has the evidence')]);
  });
});
