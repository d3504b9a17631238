// The manifest's NetworkPolicies admit every flow that whydns starts, in health and while it follows up a fault.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { judgeEnd } from '../../core/policy/rules.ts';
import { PORTS } from './cluster.ts';
import { around, defaultDeny, echoPortBlocked, overlayCut, replicaDeaf } from './faults.ts';
import { forwardPolicyDrops, mtuLimit } from './faults-in-depth.ts';
import { createModel } from './model.ts';

const MANIFEST = readFileSync(new URL('../../deploy/whydns.yaml', import.meta.url), 'utf8');
const OBJECTS = parseAllDocuments(MANIFEST).map((document) => document.toJS());
const DENY_ALL = { metadata: { name: 'deny', namespace: 'whydns' }, spec: { policyTypes: ['Ingress', 'Egress'] } };
const POLICIES = [DENY_ALL, ...OBJECTS.filter(({ kind }) => kind === 'NetworkPolicy')];
const WORKLOADS = { agent: 'whydns-agent-pod', aggregator: 'whydns-aggregator' };
const OUTSIDER = { known: {}, complete: true };

const podOf = (role) => OBJECTS.find(({ metadata, spec }) => metadata.name === WORKLOADS[role] && spec?.template);
const containerPort = (role, prefix) =>
  podOf(role).spec.template.spec.containers[0].ports.find(({ name }) => name.startsWith(prefix)).containerPort;
/** The model has numbers of its own for our ports. */
const REAL_PORTS = { [PORTS.echo]: containerPort('agent', 'echo'), [PORTS.grpc]: containerPort('aggregator', 'grpc') };

function partyOf({ network, role }) {
  const known = network === 'pod' && podOf(role)?.spec.template.metadata.labels;
  return known
    ? { isPod: true, namespace: 'whydns', labels: { known, complete: true }, namespaceLabels: OUTSIDER }
    : { isPod: network === 'pod', namespace: 'other', labels: OUTSIDER, namespaceLabels: OUTSIDER };
}

/** The model shows a request and then its reply, which a policy lets back. */
async function flowsUnder(faults) {
  const flows = new Map();
  let request = null;
  const webhooks = [
    { kind: 'ValidatingWebhookConfiguration', name: 'hook', backends: [{ node: 'n2', port: 8443 }], failsClosed: true },
  ];
  const model = createModel({ nodes: 4, servicePorts: [80, 5432], webhooks, identities: true });
  model.stage({
    filter(packet) {
      const { from, to, transport, port } = packet;
      const isReply = request?.from === to && request.to === from;
      request = isReply ? undefined : packet;
      const key = `${from.network} ${from.role} to ${to.network} ${to.role}, ${transport} ${REAL_PORTS[port] ?? port}`;
      if (!isReply) flows.set(key, packet);
      return false;
    },
  });
  for (const fault of [{}, ...faults]) {
    const heal = model.stage(fault);
    for (let tick = 0; tick < 60; tick++) await model.tick();
    heal();
    for (let tick = 0; tick < 20; tick++) await model.tick();
  }
  return flows;
}

function isAdmitted({ from, to, transport, port }) {
  const flow = {
    from: partyOf(from),
    to: partyOf(to),
    protocol: transport.toUpperCase(),
    port: REAL_PORTS[port] ?? port,
  };
  const ends = { Egress: flow.from, Ingress: flow.to };
  return Object.entries(ends).every(
    ([direction, { namespace }]) => namespace !== 'whydns' || judgeEnd(POLICIES, direction, flow).allowed === true,
  );
}

test('under a default deny, our policies admit all that we send', async () => {
  const flows = await flowsUnder([
    { overlay: (packet) => packet.port === PORTS.echo && around('n4')(packet) },
    echoPortBlocked,
    overlayCut(around('n3')),
    forwardPolicyDrops('n2'),
    mtuLimit(1300, around('n3')),
    replicaDeaf('n2'),
    defaultDeny,
  ]);
  expect([...flows.keys()]).toEqual(
    expect.arrayContaining([
      'pod agent to pod agent, tcp 9',
      'pod agent to pod agent, tcp 5432',
      'host agent to pod agent, tcp 9853',
      'host agent to pod aggregator, tcp 9850',
      'host api-server to pod agent, tcp 8443',
    ]),
  );
  expect([...flows].filter(([, packet]) => !isAdmitted(packet)).map(([key]) => key)).toEqual([]);
});

test('a flow that we do not send is not admitted', () => {
  const agent = { network: 'pod', role: 'agent' };
  expect(isAdmitted({ from: agent, to: agent, transport: 'udp', port: 9 })).toBe(false);
});
