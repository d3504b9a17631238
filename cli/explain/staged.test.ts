// From the route to the text, with the real aggregator and agents on the staged cluster.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readReport, waitFor } from '../../demo/api.ts';
import { HEALTHY_HOST, LOAD_BALANCER, SERVICE_ADDRESSES } from '../../demo/cluster/layout.ts';
import { type StagedCluster, startStagedCluster } from '../../demo/cluster/staged-cluster.ts';
import { FAULTS } from '../../demo/faults.ts';
import { explanationText } from './text.ts';

let cluster: StagedCluster;

beforeAll(async () => {
  cluster = await startStagedCluster();
  await waitFor(
    () => readReport(cluster.url),
    ({ agents }) => agents.reporting === 6,
  );
});
afterAll(() => cluster.stop());

async function explain(body, triesLeft = 3) {
  const response = await fetch(`${cluster.url}/api/v1/explain`, { method: 'POST', body: JSON.stringify(body) });
  expect(response.status).toBe(200);
  const explanation = await response.json();
  // On a starved machine an agent misses replies, and says so.
  const disturbed = explanation.notes.some((note) => /gave no result|only when sent again/.test(note));
  if (disturbed && triesLeft > 0) return explain(body, triesLeft - 1);
  const text = explanationText(explanation, undefined, (line) => line);
  return { ...explanation, text, results: explanation.lookups.map(({ result }) => result) };
}

test('a Service answers at the first search domain', async () => {
  const { status, text } = await explain({ name: 'shop', node: 'node2' });
  expect(status).toBe('healthy');
  expect(text).toMatch(/^shop resolves under glibc, musl and Go\.\n/);
  expect(text).toMatch(new RegExp(`musl +resolves +2 .* ${SERVICE_ADDRESSES.shop} as shop.default.svc.cluster.local`));
  expect(text).not.toContain('shop.corp.test');
});

test('an outside name walks the whole search list', async () => {
  const { lookups } = await explain({ name: HEALTHY_HOST });
  const expected = { result: 'found', queries: 10, addresses: [LOAD_BALANCER.address] };
  expect(lookups).toMatchObject([expected, expected, expected]);
});

test('a host-network pod with ClusterFirst cannot find a Service', async () => {
  const { status, text } = await explain({ name: 'shop', hostNetwork: true });
  expect(status).toBe('degraded');
  expect(text).toContain('set dnsPolicy: ClusterFirstWithHostNet');
});

test('empty answers under a search domain stop musl alone', async () => {
  await cluster.stage(FAULTS['search-domain-nodata'].change);
  const { text } = await explain({ name: HEALTHY_HOST });
  expect(text).toContain('resolves under glibc and Go, but is not found under musl');
  expect(text).toContain(`musl at ${HEALTHY_HOST}.corp.test`);
});

test('a wildcard takes the place of the name, unless it has a final dot', async () => {
  await cluster.stage(FAULTS['search-domain-wildcard'].change);
  const { status, results, text } = await explain({ name: HEALTHY_HOST });
  expect([status, ...results]).toEqual(['degraded', 'wrong-answer', 'wrong-answer', 'wrong-answer']);
  expect(text).toContain(`The search domain corp.test answered instead of ${HEALTHY_HOST}`);
  expect(text).toMatch(new RegExp(`${HEALTHY_HOST} +A .* ${LOAD_BALANCER.address} .* none`));
  expect((await explain({ name: 'no-such.example.com' })).text).toContain('it has a wildcard record');
  expect((await explain({ name: `${HEALTHY_HOST}.` })).results).toEqual(['found', 'found', 'found']);
  // This one has a record of its own under the search domain.
  expect((await explain({ name: 'node1' })).results).toEqual(['found', 'found', 'found']);
});

test('a silent upstream costs each resolver its own timeouts', async () => {
  await cluster.stage(FAULTS['upstream-silent'].change);
  const { results, lookups, text } = await explain({ name: HEALTHY_HOST });
  expect(results).toEqual(['try-again', 'try-again', 'try-again']);
  expect(lookups.map(({ ms }) => Math.floor(ms / 5000))).toEqual([4, 1, 4]);
  expect(text).toMatch(/shop.example.com.corp.test +A +10.96.0.10 +no reply/);
});
