import { describe, expect, test } from 'vitest';
import { isUnder } from '../../core/basics/names.ts';
import { createBudget } from '../../core/loop/budget.ts';
import { sweep } from '../../core/loop/sweep.ts';
import { SWEEP_BURST_SECONDS } from '../../core/loop/sweep-rates.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { DOMAIN, PORTS, SEARCH_DOMAIN, UPSTREAM } from './cluster.ts';
import { upstreamAnswers } from './faults.ts';
import { kubeletGives } from './faults-in-depth.ts';
import { all, forms } from './forms.ts';
import { createRandom } from './random.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const PARTIAL = { openSeconds: 90 };
const at = (nodes, node) => nodes.length === 0 || nodes.includes(node);

/** Edits the Corefile, with the effects that the edit would have. */
const edited = (from, to, effects = {}) => ({
  ...effects,
  stage(cluster) {
    const write = (corefile) => {
      Object.assign(cluster.dnsConfig, { corefile, corefileChangedAt: cluster.clock.now() });
      cluster.changed();
    };
    const before = cluster.dnsConfig.corefile;
    write(before.replace(from, to));
    return () => write(before);
  },
});
const added = (lines, effects) => edited(' forward', ` ${lines}\n forward`, effects);
const replicasSay = (reply, fits = () => true, ...nodes) => ({
  replica: (node, name) => (at(nodes, node) && fits(name) ? reply : undefined),
});
const inCluster = (name) => isUnder(name, DOMAIN);
const typo = (...nodes) => edited(DOMAIN, 'cluster.locl', replicasSay('nxdomain', inCluster, ...nodes));
const METRICS = 'prometheus :9153\n reload';
const noForward = edited(
  ' forward . /etc/resolv.conf\n',
  '',
  replicasSay('servfail', (name) => !inCluster(name)),
);

forms('dns-config-broken', 'critical', [
  ['a typo in the domain', typo(), []],
  ['a typo that one replica has loaded', typo('n2'), []],
  ['a typo, on 40 nodes with ingress hosts', typo(), [], { nodes: 40, hosts: 4 }],
  ['a typo, behind node caches', typo(), [], { nodeCache: 'in-front' }],
  ['a typo, in a dual-stack cluster', typo(), [], { families: ['IPv4', 'IPv6'] }],
  ['no kubernetes plugin', edited(/ kubernetes.*\n/, '', replicasSay('nxdomain', inCluster)), []],
  ['hosts with no fallthrough', added('hosts {\n 10.0.0.1 a.test\n }', replicasSay('servfail')), [], { hosts: 2 }],
  ['an acl that refuses pods', added('acl {\n block\n }', replicasSay('refused')), []],
  ['another port', edited(':53', ':5353', replicasSay('silence')), []],
  ['no forward line', noForward, [], { hosts: 2 }],
]);

const rejected = added(`${METRICS}\n cahce 30`, { reload: () => 'failed' });
forms('dns-config-broken', 'warning', [
  ['a reload that fails', rejected, []],
  [
    'an unknown plugin, and a reload that failed unwatched',
    added(`${METRICS}\n cahce`, { reload: () => 'unsure' }),
    [],
  ],
  ['a brace that is never closed', edited(/\}$/, ''), []],
]);

const unsynced = (...nodes) =>
  replicasSay('servfail', (name) => inCluster(name) && name.startsWith('random.'), ...nodes);
forms('dns-api-disconnected', 'critical', [
  ['no EndpointSlices', unsynced(), []],
  ['nothing at all', replicasSay('servfail', inCluster), []],
  ['one replica', unsynced('n2'), ['n2']],
  ['on 40 nodes with ingress hosts', unsynced(), [], { nodes: 40, hosts: 4 }],
]);

const podsStayIn = (...nodes) => ({ losesUpstream: ({ node, network }) => network === 'pod' && at(nodes, node) });
const apiShut = (...nodes) => ({
  filter: ({ from, port }) => port === PORTS.apiServer && from.network === 'pod' && at(nodes, from.node),
});
const onlyNewFlows = {
  losesUpstream: ({ network, role }, via) => network === 'pod' && (role === 'agent' || via === 'tcp'),
};
forms('pod-egress-blocked', 'critical', [
  ['a node with no replica', podsStayIn('n3'), ['n3']],
  ["a replica's node", podsStayIn('n2'), ['n2']],
  ["both replicas' nodes", podsStayIn('n1', 'n2'), all(2)],
  ['every node', podsStayIn(), all(3)],
  ['every node, while old flows live on', onlyNewFlows, all(3), PARTIAL],
  ['the only node', podsStayIn(), ['n1'], { nodes: 1, replicas: ['n1'] }],
  ['a node that loses the API with it', { ...podsStayIn('n3'), ...apiShut('n3') }, ['n3']],
  ['the same, among 40 nodes', { ...podsStayIn('n7'), ...apiShut('n7') }, ['n7'], { nodes: 40 }],
]);

const stub = (zone, reply, ...nodes) =>
  edited(
    /^/,
    `${zone}:53 {\n forward . 10.96.0.77\n}\n`,
    replicasSay(reply, (name) => isUnder(name, zone), ...nodes),
  );
forms('dns-zone-forward-broken', undefined, [
  ['a silent server', stub('consul', 'silence'), { nodes: [], names: ['consul'] }],
  ['from one replica', stub('consul', 'servfail', 'n2'), { nodes: ['n2'], names: ['consul'] }],
  ["the nodes' search domain", stub(SEARCH_DOMAIN, 'silence'), { names: [SEARCH_DOMAIN] }],
  ['the zone of the outside name', stub('example.com', 'silence'), { names: ['example.com'] }],
]);

const noTcp = (...nodes) => ({ losesUpstream: ({ node }, transport) => transport === 'tcp' && at(nodes, node) });
forms('dns-upstream-tcp-blocked', 'warning', [
  ['everywhere', noTcp(), { nodes: [], names: [UPSTREAM] }],
  ["from one replica's node", noTcp('n2'), ['n2']],
  ['where UDP is preferred', edited('resolv.conf', 'resolv.conf {\n prefer_udp\n }', noTcp()), []],
]);

function lossy(share, ...nodes) {
  const random = createRandom(3);
  return { losesUpstream: ({ node }, transport) => transport === 'udp' && at(nodes, node) && random() < share };
}
forms(
  'dns-upstream-loss',
  'warning',
  [
    ["30% at one replica's node", lossy(0.3, 'n2'), ['n2']],
    ['15% everywhere', lossy(0.15), all(2)],
    ['half, everywhere', lossy(0.5), all(2)],
  ],
  PARTIAL,
);

slowTest('one lost query does not bring back loss that has just ended', async () => {
  const model = await healthyModel({ nodes: 3 });
  const wanted = [{ code: 'dns-upstream-loss' }];
  const heal = model.stage(lossy(0.3, 'n2'));
  await watch(model, wanted).until('opening', 90, exactly(wanted));
  heal();
  const hasNoVerdict = ({ diagnosis }) => diagnosis.conclusions.flatMap(({ id }) => (id === wanted[0].code ? id : []));
  await watch(model, wanted).until('healing', 60, hasNoVerdict);
  let toLose = 1;
  model.stage({ losesUpstream: ({ node, role }) => node === 'n2' && role !== 'agent' && toLose-- > 0 });
  await watch(model, wanted).hold('after the lost query', 30, hasNoVerdict);
  expect(toLose).toBeLessThan(1);
});

describe('a sweep, which has no past to go by,', () => {
  test.each(
    sample([
      ['dns-config-broken', typo()],
      ['dns-config-broken', rejected],
      ['dns-api-disconnected', unsynced()],
      ['pod-egress-blocked', podsStayIn('n3')],
      ['pod-egress-blocked', podsStayIn()],
      ['dns-zone-forward-broken', stub('consul', 'silence')],
      ['dns-upstream-tcp-blocked', noTcp()],
      ['dns-upstream-loss', lossy(0.3, 'n2')],
    ]),
  )('names %s', async (code, fault) => {
    const model = await healthyModel({ nodes: 3 });
    model.stage(fault);
    const request = { nodes: [], names: [], namespaces: [] };
    const report = buildReport(await sweep(model.world, request, createBudget(SWEEP_BURST_SECONDS)));
    expect(differences(report, [{ code }])).toEqual([]);
  });
});

describe('what is no fault', () => {
  const byDesign = { losesUpstream: ({ network, role }) => network === 'pod' && role === 'agent' };
  test.each(
    sample([
      ['egress that is denied to all but DNS', byDesign, 'egress from pods'],
      ['a closed metrics port', added(METRICS, { reload: () => 'closed' }), 'whether the Corefile loads'],
      ['an old failed reload', added(METRICS, { reload: () => 'unsure' }), 'whether the Corefile loads'],
      ['a zone whose server refuses a random name', stub('corp', 'refused'), 'forwarded zones'],
      ['a plugin of a custom build', added(`${METRICS}\n unbound`), undefined],
      ['1% loss to the upstream', lossy(0.01), undefined],
    ]),
  )('%s', async (_, fault, check) => {
    const model = await healthyModel({ nodes: 3 });
    model.stage(fault);
    await watch(model, []).hold('staged', 60);
    const report = await watch(model, []).until('settled', 10, exactly([]));
    if (check) expect(report.notChecked.map((note) => note.check)).toContain(check);
  });

  slowTest('denied egress does not take the blame for a dead upstream', async () => {
    await play({
      nodes: 3,
      given: [byDesign],
      faults: [upstreamAnswers('silence')],
      expect: [{ code: 'dns-upstream-timeout' }],
    });
  });

  slowTest('replicas that cannot connect to the API are left to that cause', async () => {
    await play({ nodes: 3, faults: [apiShut(), unsynced()], expect: [{ code: 'apiserver-unreachable' }] });
  });
});

slowTest('a typo is pointed at, and nothing untrue or drastic is said', async () => {
  const report = await play({ nodes: 3, faults: [typo()], expect: [{ code: 'dns-config-broken' }] });
  expect(report.findings[0].summary).toContain('line 2 (kubernetes cluster.locl) does not name cluster.local');
  expect(JSON.stringify(report)).not.toMatch(/delete pod|clusterDomain|on any host/);
});

test('while a repair has yet to load, the fix is to wait and not to undo it', async () => {
  const model = await healthyModel({ nodes: 3 });
  model.stage(added('cache 30', replicasSay('nxdomain', inCluster)));
  const expected = [{ code: 'dns-config-broken' }];
  const fix = async () => (await watch(model, expected).until('named', 30, exactly(expected))).findings[0].fix;
  expect(await fix()).toMatch(/^If the last edit was the repair, wait/);
  await watch(model, expected).hold('never loaded', 120);
  expect(await fix()).toContain('restart one replica');
});

slowTest('where every kubelet has another domain, the cheap fix comes first', async () => {
  const faults = [kubeletGives({ domain: 'other.local' }, ...all(3))];
  const report = await play({ nodes: 3, faults, expect: [{ code: 'kubelet-dns-mismatch' }] });
  expect(report.findings[0].fix).toMatch(/^Add other.local to the kubernetes line/);
});
