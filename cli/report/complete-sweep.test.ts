import { devNull } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { API_TOKEN, startFakeApi, USER_TOKEN } from '../../test/cli/fake-api.ts';
import { HEALTHY } from '../../test/cli/fake-cluster.ts';
import { whydns } from '../../test/cli/whydns.ts';

/** `sweeps` plays the aggregator's routes of that name. */
async function sweepAgainst(sweeps, ...flags) {
  const pod = {
    metadata: { name: 'a' },
    spec: { containers: [{}] },
    status: { containerStatuses: [{ state: { running: {} } }] },
  };
  const api = await startFakeApi(undefined, {
    serve({ method, url }, answer) {
      const { pathname, searchParams } = new URL(url, 'http://api');
      if (pathname.includes('/sweeps'))
        return answer(...sweeps(`${method} ${pathname.split('/').at(-1)}`, searchParams.get('id')));
      answer(200, { ...HEALTHY, items: [pod], data: { 'api-token': btoa(API_TOKEN) } });
    },
  });
  onTestFinished(api.stop);
  return whydns('sweep', '--complete', ...flags, '--kubeconfig', devNull, '-s', api.url, '--token', USER_TOKEN);
}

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
