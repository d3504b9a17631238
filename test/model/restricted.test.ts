// An install with no host agents, or no Roles outside its namespace, may see less. It must never name a wrong cause.
import { expect, test } from 'vitest';
import { buildReport } from '../../core/report/report.ts';
import * as core from './faults.ts';
import { around } from './faults.ts';
import * as deep from './faults-in-depth.ts';
import { PLANTS } from './planted.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const RESTRICTED = { nodes: 4, noHostAgents: true, noSystemRoles: true };
const HOST_GAPS = ['the host network', "the nodes' resolvers"];
const ROLE_GAPS = ["cluster DNS's pods and Corefile", "the nodes' Leases"];

test.each(
  sample([
    [{ noHostAgents: true, noSystemRoles: true }, 4, [...HOST_GAPS, ...ROLE_GAPS]],
    [{ noHostAgents: true }, 4, HOST_GAPS],
    [{ noSystemRoles: true }, 8, ROLE_GAPS],
  ]),
)('with %j a cluster stays healthy past the grace period, and says what is not seen', async (limits, agents, gaps) => {
  const model = await healthyModel({ nodes: 4, settings: { nodeGraceMs: 20_000 }, ...limits });
  const report = await watch(model, []).hold('at rest', 40, exactly([]));
  expect(report.agents).toEqual({ expected: agents, reporting: agents });
  expect(report.notChecked.map(({ check }) => check)).toEqual(gaps);
});

/** What the pods alone can show of the faults that only a host agent tells apart. Null where they show nothing. */
const SEEN_AS = {
  'node-path-blocked': 'overlay-broken',
  'pod-route-missing': 'overlay-broken',
  'forwarding-off': 'overlay-broken',
  'conntrack-full': 'packet-loss',
  'host-to-service-broken': null,
  'host-resolver-broken': null,
  'dns-upstream-inconsistent': null,
};

const planted = ['n2', 'n3'].flatMap((node) =>
  PLANTS.flatMap((plant) => plant({ node, hasReplica: node === 'n2', hasAggregator: false, rotationSeconds: 0 }) ?? [])
    // A fault of the whole cluster is played once.
    .filter((each) => node === 'n2' || each.expect.nodes)
    .map((each) => [each.expect.code, node, each]),
);

test.each(sample(planted, 2))('%s at %s gets no wrong name', async (code, node, { fault, layout, ...usual }) => {
  // Where no replica runs, only the node's kernel setting shows this fault.
  const { [code]: seenAs = code } = { ...SEEN_AS, ...(node === 'n3' && { 'bridge-netfilter-off': null }) };
  const { findings } = await play({
    ...RESTRICTED,
    ...layout,
    faults: [fault],
    expect: seenAs ? [{ ...usual.expect, code: seenAs }] : [],
    openSeconds: usual.openSeconds + 10,
    holdSeconds: seenAs ? 15 : 60,
  });
  const cut = findings.find((each) => each.code === 'overlay-broken');
  if (cut) expect(cut.summary).toContain('cannot tell whether the overlay, a node or the network between');
});

const podsCannotCallApi = { lacksRules: ({ node }, target) => node === 'n3' && target === 'api' };

slowTest.each([
  ['dns-no-endpoints', undefined, core.dnsScaledToZero, /may not read its pods/],
  ['dns-upstream-timeout', ['n2'], core.upstreamCutFromReplica('n2'), /only pods cannot reach/],
  ['apiserver-unreachable', ['n3'], podsCannotCallApi, /cannot tell which part fails/],
  ['overlay-broken', ['n2'], deep.forwardPolicyDrops('n2'), /FORWARD chain/],
  ['overlay-broken', undefined, core.overlayCut(around('n1')), /may be there or on every node/],
  ['probe-blocked', undefined, core.echoPortBlocked, /own port is blocked/],
])('%s at %j claims no more than pods can show', async (code, nodes, fault, words) => {
  const { findings } = await play({ ...RESTRICTED, faults: [fault], expect: [{ code, nodes }] });
  const { summary, fix } = findings.find((each) => each.code === code);
  expect(`${summary} ${fix}`).toMatch(words);
});

slowTest('a kubelet that failed before the upstream did is still named', async () => {
  const model = await healthyModel(RESTRICTED);
  const both = [{ code: 'kubelet-unreachable', nodes: ['n3'] }, { code: 'dns-upstream-timeout' }];
  model.stage({ underlay: ({ to }) => to.node === 'n3' && to.role === 'kubelet' });
  await watch(model, both).until('the kubelet', 40, exactly(both.slice(0, 1)));
  await watch(model, both).hold('the kubelet', 20);
  model.stage(core.upstreamAnswers('silence'));
  await watch(model, both).until('both', 30, exactly(both));
  await watch(model, both).hold('both', 30, exactly(both));
});

slowTest('a missing pod agent is still a finding', async () => {
  const expected = [{ code: 'agent-missing', nodes: ['n3'] }];
  const model = await healthyModel({ ...RESTRICTED, settings: { nodeGraceMs: 20_000 } });
  model.stage(core.agentCannotStart('n3', 'pod'));
  // With no host agent and no Lease to read, only waiting rules out a dead node.
  await watch(model, expected).until('opening', 110, exactly(expected));
  expect(buildReport(await model.tick()).agents).toEqual({ expected: 4, reporting: 3 });
});
