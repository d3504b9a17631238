// The real aggregator and agents around the demo's staged cluster. Each test has a cluster of its own.
import { pino } from 'pino';
import { describe, test } from 'vitest';
import { readReport, sweep, sweepForVerdict, waitFor } from '../demo/api.ts';
import { INVENTORY, withoutNode } from '../demo/cluster/inventory.ts';
import { HEALTHY_HOST } from '../demo/cluster/layout.ts';
import { startStagedCluster } from '../demo/cluster/staged-cluster.ts';
import { FAULTS } from '../demo/faults.ts';
import { HOST_FAULTS, ISSUING, NEW_HOST } from '../demo/host-faults.ts';
import { aboveInfo, findsExactly, isClean, verdictOf } from '../demo/verdict.ts';

const PATIENCE = { timeout: 25_000, interval: 100 };

let lastStart = Promise.resolve();

/** One cluster connects at a time. When thirty agents on one slow thread race their routes, none finishes. */
function startInTurn({ onTestFinished }, options = {}) {
  const admitted = 6 - Object.keys(options.tokens ?? {}).length;
  const started = lastStart.then(async () => {
    const cluster = await startStagedCluster(options);
    onTestFinished(cluster.stop);
    await waitFor(
      () => readReport(cluster.url),
      ({ agents }) => agents.reporting >= admitted,
    );
    return cluster;
  });
  lastStart = started.catch(() => {});
  return started;
}

async function start(context, options) {
  const cluster = await startInTurn(context, options);
  return {
    ...cluster,
    until: (passes) => waitFor(() => readReport(cluster.url), passes),
    metrics: async () => (await (await fetch(`${cluster.url}/metrics`)).text()).split('\n'),
  };
}

async function startHealthy(context, options) {
  const cluster = await start(context, options);
  await cluster.until(isClean);
  return cluster;
}

function recordLog() {
  const entries = [];
  return { entries, log: pino({}, { write: (line) => entries.push(JSON.parse(line)) }) };
}

const found = (report) => verdictOf(aboveInfo(report));

/** What tells each staging from the others that have its code, or a code near it. */
const HOST_EVIDENCE = {
  'domain-unregistered': /NXDOMAIN, from zone dev/,
  'record-missing': /at its authority .*NXDOMAIN, from zone example\.com/,
  'denial-cached': /at its authority .*203\.0\.113\.10\nas a pod resolves it: NXDOMAIN/,
  'empty-secret-deadlock': /the SHA-256 of nothing/,
  'redirect-away': /GET http:.*301 to https:.*\nGET https:.*: 404/,
  'redirect-loop': /GET http:.*301 to https:.*\nGET https:.*301 to https:/,
  'certificate-not-reloaded': /issuer CN=Corp CA/,
};

describe.concurrent('a staged cluster', { timeout: 90_000 }, () => {
  test.for(['overlay-cut', 'upstream-silent', 'node-name-missing'])(
    'continuous probing opens one finding for %s, and clears it after healing',
    async (name, context) => {
      const { change, expected } = FAULTS[name];
      const { entries, log } = recordLog();
      const cluster = await startHealthy(context, { log });
      await cluster.stage(change);
      const report = await cluster.until((each) => findsExactly(each, expected));
      context.expect(report.status).toBe('degraded');

      await cluster.heal();
      await cluster.until(isClean);
      // The log also has a finding that came and went between two reads of the report.
      const opened = entries.filter(({ msg }) => msg === 'finding opened').map(({ finding }) => finding);
      context.expect(found({ findings: opened })).toEqual(verdictOf(expected));
    },
  );

  test('an agent that says goodbye and never returns is missing in the end', async (context) => {
    const cluster = await startHealthy(context);
    await cluster.stage(FAULTS['agent-stopped'].change);
    const report = await waitFor(
      () => sweep(cluster.url),
      (each) => found(each).length > 0,
    );
    context
      .expect(found(report))
      .toEqual(verdictOf([{ code: 'agent-missing', severity: 'warning', nodes: ['node3'] }]));
    context.expect(report.agents).toEqual({ expected: 6, reporting: 5 });
  });

  test('with the overlay cut everywhere, all six agents report, four of them through a relay', async (context) => {
    const { change, expected } = FAULTS['overlay-cut-everywhere'];
    const cluster = await startHealthy(context);
    await cluster.stage(change);
    const relayed = async () =>
      (await cluster.metrics()).filter((line) => /^whydns_agent_relayed.*node[23]/.test(line));
    await context.expect.poll(relayed, PATIENCE).toHaveLength(4);
    const report = await sweepForVerdict(cluster.url);
    context.expect(found(report)).toEqual(verdictOf(expected));
    context.expect(report.agents).toEqual({ expected: 6, reporting: 6 });
  });

  // The sweep starts as the fault does, while agents still sit on connections that it has killed.
  test.for(Object.keys(FAULTS))('a sweep gives exactly the findings of %s', async (name, context) => {
    const { change, expected } = FAULTS[name];
    const cluster = await startHealthy(context);
    await cluster.stage(change);
    const report = await sweepForVerdict(cluster.url);
    context.expect(found(report)).toEqual(verdictOf(expected));
    context.expect(report.status).toBe(expected.length > 0 ? 'degraded' : 'healthy');
  });

  test.for(Object.keys(HOST_FAULTS))('a sweep blames one host and its objects for %s', async (name, context) => {
    const { change, expected } = HOST_FAULTS[name];
    const cluster = await startHealthy(context);
    await cluster.stage(change);
    const report = await sweepForVerdict(cluster.url);
    context.expect(found(report)).toEqual(verdictOf(expected));
    const [{ scope, namespace, objects, evidence }] = aboveInfo(report);
    context.expect([report.status, scope, namespace]).toEqual(['healthy', 'tenant', 'default']);
    const challenge = change.inventory.hosts.at(-1).acme.challenge ? ['Challenge'] : [];
    context.expect(objects.map(({ kind }) => kind)).toEqual(['Ingress', 'Certificate', ...challenge]);
    context.expect(evidence.join('\n')).toMatch(HOST_EVIDENCE[name]);
  });

  test('a challenge that gets its key gives no finding, and no promise', async (context) => {
    const cluster = await startHealthy(context);
    await cluster.stage(ISSUING);
    const report = await sweepForVerdict(cluster.url);
    context.expect(found(report)).toEqual([]);
    context.expect(report.notChecked).toMatchObject([
      { names: [NEW_HOST], reason: context.expect.stringContaining('cannot show that it will pass') },
      { names: [NEW_HOST], reason: context.expect.stringContaining('are being issued') },
    ]);
  });

  test('a silent upstream gives one finding, and none for the hosts that fail through it', async (context) => {
    const { change, expected } = FAULTS['upstream-silent'];
    const cluster = await startHealthy(context);
    await cluster.stage({ ...ISSUING, ...change });
    const report = await sweepForVerdict(cluster.url, { names: [HEALTHY_HOST, NEW_HOST] });
    context.expect(found(report)).toEqual(verdictOf(expected));
    context.expect(report.coverage.hosts).toMatchObject({ planned: 2, checked: 2 });
  });

  test('a sweep and an explanation know of what changed just before them', async (context) => {
    const cluster = await startHealthy(context);
    await cluster.stage(ISSUING);
    context.expect((await sweep(cluster.url)).coverage.hosts.planned).toBe(2);

    await cluster.stage({ inventory: withoutNode(INVENTORY, 'node2') });
    await context.expect(sweep(cluster.url, { nodes: ['node2'] })).rejects.toThrow(/400.*nodes\[0\]/);

    await cluster.stage({ config: 'paused: true' });
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: '{"name": "web"}' };
    context.expect((await fetch(`${cluster.url}/api/v1/explain`, request)).status).toBe(409);
  });

  test('a sweep takes a name that is in no object', async (context) => {
    const { url } = await startHealthy(context);
    const report = await sweepForVerdict(url, { names: [NEW_HOST] });
    context
      .expect(found(report))
      .toEqual(verdictOf([{ code: 'host-record-missing', severity: 'warning', names: [NEW_HOST] }]));
    const [{ namespace, objects, evidence }] = aboveInfo(report);
    context.expect([namespace, objects]).toEqual([undefined, []]);
    context.expect(evidence.join('\n')).toContain("the pods' resolver was not asked");
  });

  test('a sweep of a healthy cluster finds nothing, and leaves nothing unchecked', async (context) => {
    const report = await sweepForVerdict((await startHealthy(context)).url);
    context.expect(found(report)).toEqual([]);
    context.expect(report).toMatchObject({ status: 'healthy', agents: { expected: 6, reporting: 6 }, notChecked: [] });
  });

  test.for([
    ['audience', { audience: 'https://kubernetes.default.svc' }, 'not for the audience whydns'],
    ['service account', { serviceAccount: 'default' }, "whydns/default is not an agent's"],
  ])('an agent with a token of another %s is refused, and told why', async ([, token, reason], context) => {
    const pod = 'whydns-agent-pod-node3';
    const { entries, log } = recordLog();
    const cluster = await start(context, { log, tokens: { [pod]: token } });
    const told = () => entries.flatMap((entry) => (entry.pod === pod && entry.details) || []).join('\n');
    await context.expect.poll(told, PATIENCE).toContain(reason);
    context.expect((await readReport(cluster.url)).agents).toEqual({ expected: 6, reporting: 5 });
    context.expect(await cluster.metrics()).toContain('whydns_agent_up{node="node3",network="pod"} 0');
  });

  test('a bad sweep request gets a 400 that names the field', async (context) => {
    const { url } = await startHealthy(context);
    for (const [body, field] of [
      ['{"nodes": "node1"}', 'nodes'],
      ['{"nodes": ["node1", "node9"]}', 'nodes[1]'],
      ['{"names": ["not a name"]}', 'names[0]'],
      ['{"namespaces": [7]}', 'namespaces[0]'],
      ['{"node": ["node1"]}', 'node'],
      ['{"nodes":', 'body'],
    ]) {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(`${url}/api/v1/sweeps`, { method: 'POST', headers, body });
      context.expect([response.status, (await response.json()).field], body).toEqual([400, field]);
    }
  });

  test('a removed node leaves no metric series behind, not even its finding', async (context) => {
    const cluster = await startHealthy(context);
    const seriesOfNode2 = async () => (await cluster.metrics()).filter((line) => line.includes('node2')).join('\n');
    await cluster.stage(FAULTS['replica-down'].change);
    await context.expect.poll(seriesOfNode2, PATIENCE).toContain('whydns_finding{');
    context.expect(await seriesOfNode2()).toMatch(/agent_up.*node_success_ratio.*replica_success_ratio/s);

    await cluster.stage({ inventory: withoutNode(INVENTORY, 'node2') });
    await context.expect.poll(seriesOfNode2, PATIENCE).toBe('');
    context.expect((await cluster.until(isClean)).agents).toEqual({ expected: 4, reporting: 4 });
  });
});
