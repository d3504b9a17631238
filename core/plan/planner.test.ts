import { expect, test } from 'vitest';
import { agentPodsAt, createInventory, nodeName, withChange } from '../../test/bench/aggregator/layout.ts';
import { createRandom } from '../../test/model/random.ts';
import { atOnce } from '../basics/steps.ts';
import { DEFAULT_SETTINGS } from '../cluster/settings.ts';
import { followGroups } from '../probes/groups.ts';
import { buildTopology } from '../topology/topology.ts';
import { plan } from './plan.ts';
import { createPlanner } from './planner.ts';

const resolvConf = (nameserver) =>
  `search whydns.svc.cluster.local svc.cluster.local cluster.local\nnameserver ${nameserver}\noptions ndots:5\n`;

const stateOf = ({ node, network, uid }) => ({
  ...{ node, network, podUid: uid, version: '', route: 'pod', reporting: true, saidGoodbye: false },
  ...{ lastHeardAt: 0, loopDelayMs: 0 },
  facts: {
    resolvConf: resolvConf('10.96.0.10'),
    hostsFile: '',
    echoPort: 9053,
    listenErrors: [],
    probeLevel: 1,
    mtu: 1450,
  },
});

const lines = (groups) => groups.flat().map((each) => JSON.stringify(each));

// The second size crosses the border of a large cluster, back and forth.
test.each([
  [8, 150],
  [100, 15],
])('with %i nodes, the memoized plan is the fresh one after each of %i random changes', (nodes, steps) => {
  const random = createRandom(nodes);
  const below = (limit) => Math.floor(random() * limit);
  const alterOne = (list, alter) => {
    const index = below(list.length);
    return list.with(index, { ...list[index], ...alter(list[index]) });
  };
  let now = Date.UTC(2026, 0, 1);
  let inventory = createInventory(nodes, now);
  let agents = inventory.agentPods.map(stateOf);
  let settings = DEFAULT_SETTINGS;
  let serial = 2 * nodes;

  const replace = (kind) => () => {
    inventory = withChange(inventory, { kind, removed: below(nodes), added: ++serial, at: now });
    if (kind === 'node') agents = [...agents, ...agentPodsAt(serial, now).map(stateOf)];
  };
  const alterListed = (key, alter) => () => {
    inventory = { ...inventory, [key]: alterOne(inventory[key], alter) };
  };
  const alterAgent = (alter) => () => {
    agents = alterOne(agents, alter);
  };
  const changes = [
    ...['service', 'host', 'node'].map(replace),
    alterListed('nodes', ({ ready }) => ({ ready: !ready })),
    alterListed('agentPods', () => ({ addresses: [`10.250.0.${below(250)}`] })),
    alterListed('agentPods', ({ addresses }) => ({ addresses: [addresses[0], `fd00::${++serial}`] })),
    alterListed('dnsPods', () => ({ corefile: `example.com:53 {\n forward . 192.0.2.${below(250)}\n}` })),
    alterAgent(({ reporting }) => ({ reporting: !reporting })),
    alterAgent(({ facts }) => ({ facts: { ...facts, mtu: 1300 + below(100), probeLevel: below(2) } })),
    alterAgent(({ facts }) => ({ facts: { ...facts, resolvConf: resolvConf('169.254.20.10') } })),
    () => {
      const moved = (dns) => ({ ...dns, endpoints: alterOne(dns.endpoints, () => ({ node: nodeName(below(nodes)) })) });
      inventory = { ...inventory, services: inventory.services.map((it) => (it.name === 'kube-dns' ? moved(it) : it)) };
    },
    () => {
      now += below(200_000);
    },
    () => {
      settings = { ...settings, poolLabels: below(2) ? ['topology.kubernetes.io/zone'] : [] };
    },
  ];

  const planner = createPlanner();
  const changesOf = followGroups();
  const followed = new Set();
  for (let step = 0; step < steps; step++) {
    changes[below(changes.length)]();
    const { groups } = atOnce(planner.plan(inventory, planner.topology(inventory, agents), settings, now));
    const fresh = plan(inventory, buildTopology(inventory, agents), settings, now);
    expect(lines(groups), `step ${step}`).toEqual(lines(fresh.groups));

    const { added, removed } = changesOf(groups);
    for (const group of removed) followed.delete(group);
    for (const group of added) followed.add(group);
    expect(followed.size === groups.length && groups.every((group) => followed.has(group))).toBe(true);
  }
});
