import { expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { PORTS } from './cluster.ts';
import { around, echoPortBlocked, hostPortsClosed, overlayCut } from './faults.ts';
import { all, forms } from './forms.ts';
import { createModel } from './model.ts';
import { slowTest } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const isPod = ({ network }) => network === 'pod';
const isAgent = (place) => isPod(place) && place.role === 'agent';
const anywhere = () => true;
const into =
  (...nodes) =>
  ({ to }) =>
    nodes.includes(to.node);
const outOf =
  (...nodes) =>
  ({ from }) =>
    nodes.includes(from.node);
const low = (port) => port <= 1024 && port !== 53;
const allButDns = (port) => port !== 53;

// The model asks about a request and then about its reply. A stateful firewall judges only the request.
function stateful(drops) {
  let request = null;
  return (packet) => {
    if (request?.from === packet.to && request.to === packet.from) {
      request = null;
      return false;
    }
    const isDropped = drops(packet);
    request = isDropped ? null : packet;
    return isDropped;
  };
}

const closed = (ports, path = anywhere) => ({
  filter: stateful(
    (packet) =>
      packet.from.node !== packet.to.node &&
      packet.from.role !== 'api-server' &&
      isPod(packet.to) &&
      ports(packet.port) &&
      path(packet),
  ),
});
const closedToApi = (ports, path = anywhere) => ({
  filter: stateful(
    (packet) => packet.from.role === 'api-server' && ports(packet.port) && isPod(packet.to) && path(packet),
  ),
});
const only = (wanted) => (port) => port === wanted;
const servicePorts = [80, 5432];
const many = Array.from({ length: 60 }, (_, index) => 7000 + index);

forms(
  'pod-ports-filtered',
  'critical',
  [
    ['low ports between all nodes', closed(low), all(3)],
    ['one port into one node', closed(only(5432), into('n3')), ['n3']],
    ['into two nodes', closed(low, into('n2', 'n3')), ['n2', 'n3']],
    ['out of one node', closed(low, outOf('n1')), ['n1']],
    ['out of two nodes', closed(low, outOf('n1', 'n2')), ['n1', 'n2']],
    ['to and from one node', closed(low, around('n2')), ['n2']],
    ['between the only two nodes', closed(low), all(2), { nodes: 2 }],
    ['all but DNS', closed(allButDns), all(3)],
    ['all but DNS, with no Service', closed(allButDns), all(3), { servicePorts: [] }],
    ['all but DNS into a node with no replica', closed(allButDns, into('n3')), ['n3']],
    ['high ports', closed((port) => port > 1024), all(3)],
    ['all but DNS, between hosts too', { ...closed(allButDns), ...hostPortsClosed }, all(3), { aggregator: 'n3' }],
    ['low ports between 40 nodes', closed(low), all(40), { nodes: 40 }],
    ['into one of 40 nodes', closed(low, into('n7')), ['n7'], { nodes: 40 }],
    ['one port of 60', closed(only(7033)), all(3), { servicePorts: many }],
  ],
  { openSeconds: 60, servicePorts },
);

const verdictOn = async (faults, code, layout = {}) =>
  (await play({ nodes: 3, openSeconds: 60, servicePorts, ...layout, faults, expect: [{ code }] })).findings.find(
    (each) => each.code === code,
  );

slowTest.each([
  [low, 'TCP 1–52 and 54–1024,'],
  [(port) => port >= 5123 && port <= 6789, 'TCP 5123–6789,'],
  [allButDns, 'TCP 1–52 and 54–65535,'],
])('the finding gives the ranges (%#)', async (ports, words) => {
  expect((await verdictOn([closed(ports)], 'pod-ports-filtered')).summary).toContain(words);
});

const policy = (name, spec) => ({ metadata: { name, namespace: 'whydns' }, spec: { podSelector: {}, ...spec } });
const ours = policy('whydns-agent-pod', { ingress: [{ ports: [{ protocol: 'TCP' }] }] });
const oursOfOld = policy('whydns-agent-pod', { ingress: [{ ports: [{ port: PORTS.echo }] }] });
const denyAll = policy('deny', { policyTypes: ['Ingress'] });
const isOwnPort = (port) => [PORTS.echo, PORTS.dns, PORTS.grpc, PORTS.relay, PORTS.apiServer].includes(port);
const onOurPods = { filter: stateful(({ to, port }) => isAgent(to) && !isOwnPort(port)) };
const onAllPods = { filter: stateful(({ to, port }) => isPod(to) && !isOwnPort(port)) };

async function notesOn(check, faults, layout) {
  const model = await healthyModel({ nodes: 3, servicePorts, ...layout });
  for (const fault of faults) model.stage(fault);
  await watch(model, []).hold('staged', 50);
  const report = await watch(model, []).until('settling', 10, exactly([]));
  return report.notChecked.filter((note) => note.check.includes(check)).map(({ reason }) => reason);
}

slowTest.each([
  ['our policy is that of an older release', [onOurPods], { policies: [oursOfOld] }, /NetworkPolicy/],
  ["an operator's policy stands alone", [onOurPods], { policies: [denyAll] }, /NetworkPolicy/],
  ['the policies cannot be read', [closed(low)], { policies: 'unreadable' }, /not been read/],
  ['a cluster-wide policy covers our pods', [onOurPods], { policies: [ours] }, /policy on pods/],
  ['a cluster-wide policy covers all pods', [onAllPods], {}, /policy on pods/],
])('ports are not checked where %s', async (_, faults, layout, reason) => {
  expect(await notesOn('ports', faults, layout)).toEqual([expect.stringMatching(reason)]);
});

slowTest('a closed port that no Service uses is no finding', async () => {
  expect(await notesOn('ports', [closed(only(22))])).toEqual([]);
});

slowTest('probe-blocked says that other ports pass only where one besides DNS does', async () => {
  expect((await verdictOn([echoPortBlocked], 'probe-blocked')).summary).toContain('another TCP port passes');
  const { summary } = await verdictOn([closed(allButDns)], 'probe-blocked', { policies: 'unreadable' });
  expect(summary).toContain('whether other ports do is not known');
});

const webhook = (rest = {}) => ({
  ...{ kind: 'ValidatingWebhookConfiguration', object: 'shop', name: 'check.shop.test', failurePolicy: 'Fail' },
  ...{ calledAt: 'shop/hook:443', backends: [{ node: 'n2', port: 8443 }], ...rest },
});
const onTwo = webhook({ backends: ['n2', 'n3'].map((node) => ({ node, port: 8443 })) });
const api = (rest) => webhook({ kind: 'APIService', name: 'v1.metrics.test', failurePolicy: undefined, ...rest });
const hookClosed = closedToApi(only(8443));

forms(
  'webhook-unreachable',
  'critical',
  [
    ['its port on every node', hookClosed, { nodes: ['n2'], names: ['check.shop.test'] }],
    ['one of its two nodes', closedToApi(only(8443), into('n3')), ['n3'], { webhooks: [onTwo] }],
    ['no route to any pod', closedToApi(anywhere), ['n2', 'n3'], { webhooks: [onTwo] }],
    ['closed to everyone at its node', { filter: ({ to, port }) => port === 8443 && to.node === 'n2' }, ['n2']],
    ['an aggregated API', hookClosed, { names: ['v1.metrics.test'] }, { webhooks: [api()] }],
    [
      'one that may be skipped',
      hookClosed,
      { severity: 'warning' },
      { webhooks: [webhook({ failurePolicy: 'Ignore' })] },
    ],
    ['among 120 nodes', hookClosed, ['n2'], { nodes: 120 }],
  ],
  { openSeconds: 40, webhooks: [webhook()], policies: [ours] },
);

slowTest.each([
  ['our policy is that of an older release', [hookClosed], { policies: [oursOfOld] }, /NetworkPolicy/],
  ['an operator has isolated our namespace', [hookClosed], { policies: [ours, denyAll] }, /\(deny\)/],
  ['the policies cannot be read', [hookClosed], { policies: 'unreadable' }, /not been read/],
  ['a cluster-wide policy covers our pods', [onOurPods], {}, /policy on pods/],
  ['we may not use the proxy', [], { deniesProxy: true }, /forbidden/],
  ['its URL is outside', [hookClosed], { webhooks: [webhook({ backends: 'outside' })] }, /outside/],
  ['the API server reaches it all the same', [hookClosed], { webhooks: [api({ available: true })] }, /reaches/],
])('a webhook is not checked where %s', async (_, faults, layout, reason) => {
  expect(await notesOn('webhooks', faults, { webhooks: [webhook()], ...layout })).toEqual([
    expect.stringMatching(reason),
  ]);
});

slowTest('a port that is closed to the API server, and that no webhook uses, is no finding', async () => {
  expect(await notesOn('webhooks', [closedToApi(only(8444))], { webhooks: [webhook()] })).toEqual([]);
});

slowTest("a cut overlay accounts for the API server's silence at that node", async () => {
  const faults = [overlayCut(around('n2')), closedToApi(anywhere, into('n2'))];
  await verdictOn(faults, 'overlay-broken', { webhooks: [webhook()] });
});

slowTest.each([
  ['pod-ports-filtered', [closed(low)], all(3), '1–52 and 54–1024'],
  ['pod-ports-filtered', [closed(only(5432), into('n3'))], ['n3'], 'TCP 5432,'],
  ['pod-ports-filtered', [closed(allButDns), hostPortsClosed], all(3), '1–52 and 54–65535'],
  ['probe-blocked', [echoPortBlocked], all(3), 'another TCP port passes'],
  ['webhook-unreachable', [hookClosed], ['n2'], 'TCP 8443'],
])('a sweep finds %s (%#)', async (code, faults, nodes, words) => {
  const model = createModel({ nodes: 3, servicePorts, webhooks: code === 'webhook-unreachable' ? [webhook()] : [] });
  await model.advance(0);
  for (const fault of faults) model.stage(fault);
  for (let ms = 0; ms < 20_000; ms += 500) await model.advance(500);
  const start = model.cluster.clock.now();
  const report = buildReport(await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, ''));
  expect(differences(report, [{ code, nodes }])).toEqual([]);
  expect(report.findings.find((each) => each.code === code).summary).toContain(words);
  expect(model.cluster.clock.now() - start).toBeLessThan(13_000);
});

test('the plan grows with nodes plus ports', async () => {
  const model = await healthyModel({ nodes: 20, servicePorts: many });
  const probes = model.world.situation().plan.groups.flatMap((group) => group.map(({ probe }) => probe));
  const tries = probes.filter(({ target }) => target === 'service-port');
  expect(new Set(tries.map(({ port }) => port)).size).toBe(60);
  expect(new Set(tries.map(({ peer }) => peer)).size).toBe(20);
  expect(tries.length).toBeLessThanOrEqual(20 * 8 + 60);
});
