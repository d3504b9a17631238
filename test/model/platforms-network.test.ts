// The networks of EKS, OpenShift and Cilium, as their own documents and sources describe them.
import { describe, expect, test } from 'vitest';
import { createSweeps } from '../../core/loop/sweeps.ts';
import { buildReport } from '../../core/report/report.ts';
import { differences } from '../cluster/report.ts';
import { around, between, everywhere, overlayCut, replicaDeaf, underlayCut, upstreamAnswers } from './faults.ts';
import { forwardingOff, mtuLimit } from './faults-in-depth.ts';
import { all } from './forms.ts';
import { sample, slowTest } from './sample.ts';
import { exactly, healthyModel, play, watch } from './scenario.ts';

const isBetweenNodes = ({ from, to }) => from.role !== 'api-server' && to.role !== 'api-server';
const isOpenOnEks = ({ port, transport }) => port === 53 || (transport === 'tcp' && port >= 1025);
const securityGroup = (path = everywhere) => ({
  underlay: (packet) => isBetweenNodes(packet) && !isOpenOnEks(packet) && path(packet),
});

const dnsOnFargate = {
  stage(cluster) {
    cluster.replicas.clear();
    for (const name of ['fargate1', 'fargate2']) {
      cluster.addNode(name, 0);
      cluster.machine(name).info.unsupported = 'a Fargate node';
      cluster.addReplica(name);
    }
    return () => undefined;
  },
};

const noGlobalForwarding = { kernel: () => ({ forwards: { IPv4: false, IPv6: true } }) };

const EKS = { nodes: 3, nativeRouting: true, identities: true, servicePorts: [8080], given: [securityGroup()] };
const OPENSHIFT = { nodes: 3, nativeRouting: true, dnsPort: 5353, given: [noGlobalForwarding] };
const PROFILES = {
  EKS,
  'EKS with 12 nodes': { ...EKS, nodes: 12 },
  'EKS with CoreDNS on Fargate': { ...EKS, given: [securityGroup(), dnsOnFargate] },
  'EKS with one open node group': { ...EKS, nodes: 5, given: [securityGroup((at) => !between('n4', 'n5')(at))] },
  OpenShift: OPENSHIFT,
  // What agents do about its route MTU and its destroyed sockets is tested with the agent, and on the lab.
  Cilium: { nodes: 3, nativeRouting: true, families: ['IPv4', 'IPv6'], given: [{ proxyHealth: () => 'absent' }] },
};

async function sweepOf(model) {
  return buildReport(await createSweeps(model.world).start({ nodes: [], names: [], namespaces: [] }, ''));
}

/** Continuous probing and a sweep both give these findings, after the samples from before the fault have gone. */
async function names(profile, fault, expected) {
  const model = await healthyModel(profile);
  const watching = watch(model, expected);
  const heal = model.stage(fault);
  await watching.until('opening', 30, exactly(expected));
  const report = await watching.hold('holding', 70, exactly(expected));
  expect(differences(await sweepOf(model), expected)).toEqual([]);
  heal();
  await watching.until('clearing', 60, exactly([]));
  return report.findings.find(({ code }) => code === expected[0].code);
}

const cutAt = (...nodes) => [{ code: 'overlay-broken', nodes }];

describe.each(sample(Object.entries(PROFILES)))('%s', (_, profile) => {
  test('is healthy, also to a sweep and to a new aggregator', async () => {
    const model = await healthyModel(profile);
    await watch(model, []).hold('healthy', 40, exactly([]));
    expect(differences(await sweepOf(model), [])).toEqual([]);
    await model.restart(3000);
    await watch(model, []).until('restarted', 30, exactly([]));
    await watch(model, []).hold('restarted', 20, exactly([]));
  });

  test('names a cut pod network', () => names(profile, overlayCut(around('n3')), cutAt('n3')));
  slowTest('names a cut at a replica', () => names(profile, overlayCut(around('n2')), cutAt('n2')));
  slowTest('names a dead upstream', () =>
    names(profile, upstreamAnswers('silence'), [{ code: 'dns-upstream-timeout' }]),
  );
});

describe('where UDP echoes have never passed', () => {
  test('the report says what is not checked', async () => {
    const report = await watch(await healthyModel(EKS), []).hold('healthy', 20);
    const note = report.notChecked.find(({ check }) => check.startsWith('packet loss'));
    expect(note).toMatchObject({ nodes: all(3), reason: expect.stringContaining('by TCP') });
  });

  const overTcp = (path) => (packet) => packet.transport === 'tcp' && path(packet);
  const overUdp = (path) => (packet) => packet.transport === 'udp' && path(packet);
  const fargate = PROFILES['EKS with CoreDNS on Fargate'];
  test.each(
    sample([
      ['a deaf replica', EKS, replicaDeaf('n2'), 'dns-replica-down', ['n2']],
      ['two deaf replicas', EKS, replicaDeaf('n1', 'n2'), 'dns-replica-down', ['n1', 'n2']],
      ['a deaf replica on Fargate', fargate, replicaDeaf('fargate1'), 'dns-replica-down', ['fargate1']],
      ['a cut between two nodes', EKS, overlayCut(between('n1', 'n2')), 'overlay-broken', ['n1', 'n2']],
      ["a cut at the aggregator's node", EKS, overlayCut(around('n1')), 'overlay-broken', ['n1']],
      ['a cut between all nodes', EKS, overlayCut(everywhere), 'overlay-broken', all(3)],
      ['a blocked node', EKS, underlayCut(around('n3')), 'node-path-blocked', ['n3']],
      ['forwarding that is off', EKS, forwardingOff('n3'), 'forwarding-off', ['n3']],
      ['the loss of all UDP', EKS, overlayCut(overUdp(around('n3'))), 'overlay-broken', ['n3']],
    ]),
  )('%s is named', (_, profile, fault, code, nodes) => names(profile, fault, [{ code, nodes }]));

  slowTest('a cut is said to lose lookups only if it does', async () => {
    expect((await names(EKS, overlayCut(around('n3')), cutAt('n3'))).summary).toContain('lookups time out');
    // A sweep has no history. It sees that only DNS passes there, and reports filtered ports.
    const model = await healthyModel(EKS);
    model.stage(overlayCut(overTcp(around('n3'))));
    const { findings } = await watch(model, cutAt('n3')).until('opening', 30, exactly(cutAt('n3')));
    expect(findings[0].summary).toMatch(/TCP packets[^,]*$/);
    expect(differences(await sweepOf(model), [{ code: 'pod-ports-filtered', nodes: ['n3'] }])).toEqual([]);
  });

  test('a Service on a closed port is named', async () => {
    const model = await healthyModel({ ...EKS, given: [], servicePorts: [80, 8080] });
    model.stage(securityGroup());
    await model.restart(3000);
    const expected = [{ code: 'pod-ports-filtered', nodes: all(3) }];
    const { findings } = await watch(model, expected).until('opening', 90, exactly(expected));
    expect(findings[0].summary).toContain('shop/port80 (port 80)');
    expect(findings[0].summary).not.toContain('8080');
    expect(differences(await sweepOf(model), expected)).toEqual([]);
  });

  slowTest('large packets are still judged on the paths that pass UDP', () => {
    const profile = { ...EKS, nodes: 4, given: [securityGroup(around('n4'))] };
    return play({ ...profile, faults: [mtuLimit(1300, around('n3'))], expect: [{ code: 'mtu-blackhole' }] });
  });
});

describe('a setting is a cause only by contrast', () => {
  test.each(
    sample([
      ['a cut between all nodes', OPENSHIFT, overlayCut(everywhere), cutAt(...all(3))],
      ['a cut between the only two nodes', { ...OPENSHIFT, nodes: 2 }, overlayCut(everywhere), cutAt(...all(2))],
      ['a blocked node', OPENSHIFT, underlayCut(around('n3')), [{ code: 'node-path-blocked', nodes: ['n3'] }]],
    ]),
  )('with forwarding off by design, %s keeps its cause', (_, profile, fault, expected) =>
    names(profile, fault, expected),
  );

  test.each(sample([[['n3']], [all(3)]]))('forwarding that is turned off on %s stays named', async (nodes) => {
    const finding = await names({ nodes: 3 }, forwardingOff(...nodes), [{ code: 'forwarding-off', nodes }]);
    expect(finding.summary).toContain('IP forwarding is off');
  });

  slowTest('bridge netfilter that is off on every node is no finding', async () => {
    const model = await healthyModel({ nodes: 3, given: [{ kernel: () => ({ bridgeNetfilter: false }) }] });
    await watch(model, []).hold('healthy', 40, exactly([]));
  });
});
