// One agent lies about itself. That may aim its own probes anywhere, and no other agent's.
import { expect, test } from 'vitest';
import { agentId } from '../../core/cluster/origin.ts';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { isLocal } from '../../core/kinds/traits.ts';
import { plan } from '../../core/plan/plan.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { INVENTORY, uidOf } from '../../demo/cluster/inventory.ts';
import { AGENTS, CREATED_AT, RESOLV_CONF } from '../../demo/cluster/layout.ts';

const ELSEWHERE = '198.51.100.99';
const LIARS = AGENTS.slice(0, 2);

function stateOf(pod, lies) {
  const { node, network } = pod;
  const facts = { resolvConf: RESOLV_CONF[network], hostsFile: '', echoPort: 9853, probeLevel: 99, mtu: 1500, ...lies };
  return { node, network, podUid: uidOf(pod), reporting: true, facts };
}

/** The addresses, ports and names that the lies add to the plans of the other agents. */
function steered(liar, lies, { inventory = INVENTORY, agents = AGENTS, usual = {} } = {}) {
  function aims(told) {
    const states = agents.map((pod) => stateOf(pod, { ...usual[pod.network], ...(pod === liar && told) }));
    const { groups } = plan(inventory, buildTopology(inventory, states), DEFAULT_SETTINGS, CREATED_AT + 3_600_000);
    const others = groups.flat().filter(({ probe }) => !isLocal(probe) && agentId(probe) !== agentId(liar));
    return others.flatMap(({ probe }) => {
      const { address, port } = probe.server ?? probe;
      return [`${address}:${port}`, ...(probe.kind === 'dns' ? [probe.name, ...(probe.candidates ?? [])] : [])];
    });
  }
  const honest = aims({});
  return [...new Set(aims(lies))].filter((aim) => !honest.includes(aim));
}

test.each(LIARS)('the echo port of $name leads to its own address alone', (liar) => {
  expect(steered(liar, { echoPort: 22 })).toEqual([`${liar.address}:22`]);
});

test.each(LIARS)('the resolver, hosts file and identity of $name lead nowhere', (liar) => {
  const lies = {
    resolvConf: `nameserver ${ELSEWHERE}\nsearch whydns.svc.other.test other.test\n`,
    hostsFile: `${ELSEWHERE} node2 node3\n`,
    identity: ELSEWHERE,
  };
  expect(steered(liar, lies)).toEqual([]);
});

test.each(LIARS)('the echo port of $name is not presumed of an agent that has never reported', (liar) => {
  const agents = AGENTS.filter(({ node }) => node !== 'node3');
  expect(steered(liar, { echoPort: 22 }, { agents })).toEqual([`${liar.address}:22`]);
});

test("behind a node-local cache, one agent cannot pass off a tenant's Service as cluster DNS", () => {
  const real = INVENTORY.services.find(({ name }) => name === 'kube-dns');
  const endpoints = real.endpoints.map((each) => ({ ...each, address: ELSEWHERE }));
  const tenants = { ...real, namespace: 'shop', name: 'dns', clusterIps: ['10.96.0.99'], endpoints };
  const inventory = { ...INVENTORY, services: [...INVENTORY.services, tenants] };
  const naming = (server) => ({ resolvConf: RESOLV_CONF.pod.replace(real.clusterIps[0], server) });
  const usual = { pod: naming('169.254.20.10') };
  expect(steered(LIARS[0], naming('10.96.0.99'), { inventory, usual })).toEqual([]);
});

test('a host agent beside a replica cannot pass off its resolver as the upstream of all', () => {
  const dnsPods = INVENTORY.dnsPods.map((pod) => ({ ...pod, corefile: '.:53 {\n forward . /etc/resolv.conf\n}' }));
  const inventory = { ...INVENTORY, dnsPods };
  // These nodes have no resolver of their own that a pod could ask.
  const usual = { host: { resolvConf: 'nameserver 127.0.0.53\n' } };
  expect(dnsPods).not.toEqual([]);
  for (const liar of AGENTS.filter(({ network }) => network === 'host'))
    expect(steered(liar, { resolvConf: `nameserver ${ELSEWHERE}\n` }, { inventory, usual })).toEqual([]);
});
