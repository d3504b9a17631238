// The ways in which platforms set up DNS. Each is quiet while healthy, and its faults are named.
import { describe, expect, test } from 'vitest';
import { isUnder } from '../../core/basics/names.ts';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { DNS_SERVICE, DOMAIN, NODE_CACHE, SEARCH_DOMAIN } from './cluster.ts';
import { around, dnsScaledToZero, overlayCut, upstreamAnswers, zoneAnswers } from './faults.ts';
import { all } from './forms.ts';
import { createModel } from './model.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, play, sameFindings, watch } from './scenario.ts';

const EVERYTHING = { nodes: [], names: [], namespaces: [] };
const sweep = async (model, request = EVERYTHING) =>
  buildReport(await createSweeps(model.world).start(request, ''), request);
const wordsOf = ({ findings: [first] }) => `${first.summary} ${first.fix}`;

/** Changes the cluster's objects, and undoes nothing. */
const setUp = (change) => ({
  stage(cluster) {
    change(cluster);
    cluster.changed();
    return () => {};
  },
});
const emptyService = setUp((cluster) => cluster.setService('kube-system', 'kube-dns', 0, DNS_SERVICE));
const autoMode = (...nodes) =>
  setUp((cluster) => {
    for (const node of nodes) cluster.machine(node).info.labels['eks.amazonaws.com/compute-type'] = 'auto';
  });
const usualAddress = { kubelet: () => ({ nameserver: DNS_SERVICE }) };
const nodeDns = (reply, ...nodes) => ({ cache: (node) => (nodes.includes(node) ? reply : undefined) });

const atServiceAddress = (...given) => ({
  nodes: 3,
  nodeCache: 'instead',
  nodeDnsOn: all(3),
  given: [usualAddress, ...given],
});
const CLOUD_DNS = { nodes: 3, nodeCache: 'instead', given: [emptyService] };
const MIXED = { nodes: 4, nodeDnsOn: ['n3', 'n4'], given: [autoMode('n3', 'n4')] };

const NODE_DNS = [
  ["at the Service's address, with no Service", atServiceAddress(), DNS_SERVICE],
  ["at the Service's address, with an empty Service", atServiceAddress(emptyService), DNS_SERVICE],
  ['on Auto Mode nodes', atServiceAddress(autoMode(...all(3))), DNS_SERVICE],
  ['at a link-local address, with kube-dns at zero', CLOUD_DNS, NODE_CACHE],
  ['at a link-local address, with no Service', { nodes: 3, nodeCache: 'instead' }, NODE_CACHE],
];

describe.each(sample(NODE_DNS))('node-level DNS %s', (_, layout, address) => {
  const down = (nodes) => [{ code: 'node-dns-down', severity: 'critical', nodes, names: [address] }];

  test.each(
    sample([
      ['silence', all(3)],
      ['silence', ['n2']],
      ['servfail', all(3)],
      ['nxdomain', all(3)],
    ]),
  )('%s on %s names that resolver', async (reply, nodes) => {
    const report = await play({ ...layout, faults: [nodeDns(reply, ...nodes)], expect: down(nodes) });
    expect(wordsOf(report)).toContain(`on their own node (${address})`);
  });

  slowTest('an outage keeps its name in a sweep and after a restart', async () => {
    const model = await healthyModel(layout);
    const watching = watch(model, down(all(3)));
    model.stage(nodeDns('servfail', ...all(3)));
    const opened = await watching.until('opening', 30, exactly(down(all(3))));
    await model.restart(3000);
    await watching.hold('after the restart', 45, sameFindings(opened));
    expect(differences(await sweep(model), down(all(3)))).toEqual([]);
  });

  slowTest('a dead upstream is named, with that resolver', async () => {
    const expected = [{ code: 'dns-upstream-timeout', nodes: [] }];
    const report = await play({ ...layout, faults: [upstreamAnswers('silence')], expect: expected });
    expect(wordsOf(report)).toContain(`The resolver (${address})`);
    expect(wordsOf(report)).not.toMatch(/DNS pods|Corefile/);
  });
});

slowTest.each([
  ['Auto Mode', atServiceAddress(autoMode(...all(3)))],
  ['a link-local address', CLOUD_DNS],
])('an outage from before whydns was installed is named, with %s', async (_, { given, ...layout }) => {
  const model = createModel(layout);
  for (const fault of [...given, nodeDns('silence', ...all(3))]) model.stage(fault);
  const expected = [{ code: 'node-dns-down', nodes: all(3) }];
  await watch(model, expected).until('opening', 40, exactly(expected));
});

slowTest.each([
  ['node-dns-down', nodeDns('silence', 'n3'), ['n3']],
  ['dns-no-endpoints', dnsScaledToZero, []],
])('where only some nodes answer themselves, %s is told apart', async (code, fault, nodes) => {
  await play({ ...MIXED, faults: [fault], expect: [{ code, nodes }], holdSeconds: 40 });
});

slowTest('a cache that still holds the cluster name does not hide that the replicas are gone', async () => {
  let holds = true;
  const cached = {
    cache: (_, name) => (holds && name === `kubernetes.default.svc.${DOMAIN}` ? ['10.96.0.1'] : undefined),
  };
  const model = await healthyModel({ nodes: 3, nodeCache: 'in-front', given: [cached] });
  model.stage(dnsScaledToZero);
  for (let tick = 0; tick < 60; tick++) expect((await model.tick()).snapshot.precedents.nodesAnswer).toBe(false);
  holds = false;
  for (let tick = 0; tick < 80; tick++) await model.tick();
  expect(differences(await sweep(model), [{ code: 'dns-no-endpoints' }])).toEqual([]);
});

const FORWARD = ' forward . /etc/resolv.conf\n';
/** The replicas load an edit at once. `zone` keeps a forward line of its own. */
const forwardsNothing = (zone = undefined) => ({
  replica: (_, name) => (isUnder(name, DOMAIN) || (zone && isUnder(name, zone)) ? undefined : 'servfail'),
  stage(cluster) {
    const { corefile } = cluster.dnsConfig;
    const write = (text) => {
      Object.assign(cluster.dnsConfig, { corefile: text, corefileChangedAt: cluster.clock.now() });
      cluster.changed();
    };
    write(corefile.replace(FORWARD, zone ? FORWARD.replace(' . ', ` ${zone} `) : ''));
    return () => write(corefile);
  },
});
const GAP = [{ code: 'dns-forwards-nothing', severity: 'info' }];
const REMOVED = [{ code: 'dns-config-broken', severity: 'critical' }];
const AIR_GAP = { nodes: 3, dialsByAddress: true, given: [forwardsNothing(), upstreamAnswers('silence')] };

describe('a Corefile that forwards nothing', () => {
  test.each(
    sample([
      ['nodes that reach no resolver', AIR_GAP],
      ['nodes that have one', { nodes: 3, given: [forwardsNothing()] }],
      ['two dead upstreams on the nodes', { ...AIR_GAP, twoUpstreams: true }],
      ['40 nodes', { ...AIR_GAP, nodes: 40 }],
    ]),
  )('is info, and the cluster is healthy, with %s', async (_, layout) => {
    const model = await healthyModel(layout);
    await watch(model, []).until('opening', 30, exactly(GAP));
    const report = await watch(model, []).hold('holding', 30, exactly(GAP));
    expect(report.findings.find(({ code }) => code === GAP[0].code).fix).toContain('airGap: true');
    expect(report.checked).not.toContain('outside names');
    expect(report.notChecked.map(({ check }) => check)).toContain('outside names');
    expect(differences(await sweep(model), GAP)).toEqual([]);
  });

  test('is a fault once forwarding has worked, in a sweep and after a restart too', async () => {
    const model = await healthyModel({ nodes: 3 });
    const watching = watch(model, REMOVED);
    model.stage(forwardsNothing());
    const opened = await watching.until('opening', 30, exactly(REMOVED));
    expect(differences(await sweep(model), REMOVED)).toEqual([]);
    await model.restart(3000);
    await watching.hold('after the restart', 45, sameFindings(opened));
    expect(differences(await sweep(model), REMOVED)).toEqual([]);
  });

  slowTest('keeps its name while the replicas have yet to load the repair', async () => {
    const model = await healthyModel({ nodes: 3 });
    const fault = forwardsNothing();
    const loadRepair = model.stage({ replica: fault.replica });
    const repair = model.stage({ stage: fault.stage });
    const watching = watch(model, REMOVED);
    await watching.until('opening', 30, exactly(REMOVED));
    repair();
    await watching.hold('loading', 90, exactly(REMOVED));
    loadRepair();
    await watching.until('clearing', 60, exactly([]));
  });

  slowTest('is a fault if the line went while the aggregator was down', async () => {
    const model = await healthyModel({ nodes: 3 });
    await model.restart(3000);
    model.stage(forwardsNothing());
    await watch(model, REMOVED).until('opening', 40, exactly(REMOVED));
  });

  slowTest('raises no alarm while the replicas have yet to load a new forward line', async () => {
    const model = createModel({ nodes: 3 });
    const fault = forwardsNothing();
    const loadLine = model.stage({ replica: fault.replica });
    const addLine = model.stage({ stage: fault.stage });
    await watch(model, []).until('opening', 40, exactly(GAP));
    addLine();
    await watch(model, []).hold('loading', 90);
    loadLine();
    expect((await watch(model, []).hold('loaded', 40)).checked).toContain('outside names');
  });

  slowTest('does not excuse a search domain that has a forward line of its own', async () => {
    const layout = { nodes: 3, dialsByAddress: true, given: [forwardsNothing(SEARCH_DOMAIN)] };
    const model = await healthyModel(layout);
    model.stage(zoneAnswers('silence'));
    for (let tick = 0; tick < 80; tick++) await model.tick();
    expect((await sweep(model)).findings[0]).toMatchObject({
      names: [SEARCH_DOMAIN],
      severity: expect.not.stringMatching('info'),
    });
  });
});

const systemdResolved = (reply, search) => ({
  nodes: 3,
  dialsByAddress: true,
  given: [
    { search: () => search },
    { upstream: (_, name) => (name.includes('.') ? (/^n\d\./.test(name) ? 'nxdomain' : undefined) : reply) },
  ],
});

test.each(
  sample([
    ['servfail', []],
    ['refused', []],
    ['servfail', [SEARCH_DOMAIN]],
  ]),
)("%s for a node's bare name is info, with the search list %j", async (reply, search) => {
  const model = await healthyModel(systemdResolved(reply, search));
  const expected = [{ code: 'node-name-unresolvable', severity: 'info', nodes: all(3) }];
  await watch(model, []).hold('holding', 45);
  await watch(model, []).until('opening', 60, exactly(expected));
  expect(differences(await sweep(model), expected)).toEqual([]);
});

const PROFILES = [
  ...NODE_DNS,
  ['on some nodes only', MIXED],
  ['in an air gap', AIR_GAP],
  ['behind systemd-resolved', systemdResolved('servfail', [])],
];

slowTest.each(PROFILES)('with DNS %s, a cut pod network is named', async (_, layout) => {
  await play({ ...layout, faults: [overlayCut(around('n2'))], expect: [{ code: 'overlay-broken', nodes: ['n2'] }] });
});

slowTest.each([
  ['on some nodes only', MIXED],
  ['behind systemd-resolved', systemdResolved('servfail', [])],
])('with DNS %s, a dead upstream is named', async (_, layout) => {
  await play({
    ...layout,
    faults: [upstreamAnswers('silence')],
    expect: [{ code: 'dns-upstream-timeout', nodes: [] }],
  });
});
