// Seeded sets of policies of every kind, over a small cast of pods.
import fc from 'fast-check';

export const NAMESPACES = { red: { team: 'a', env: 'prod' }, green: { team: 'a' }, blue: { team: 'b', env: 'dev' } };
export const PORTS = [8080, 8081, 9090];
export const PROTOCOLS = ['TCP', 'UDP'] as const;

/** The same port name means another port, or another protocol, from pod to pod. */
export const CAST = Object.keys(NAMESPACES).flatMap((namespace, row) =>
  [{ app: 'web', tier: 'front' }, { app: 'db' }, { app: 'job', tier: 'back' }].map((labels, column) => ({
    namespace,
    name: labels.app,
    labels,
    node: `node${((row + column) % 3) + 1}`,
    containerPorts: [
      { name: 'main', containerPort: PORTS[column], protocol: 'TCP' },
      { name: 'side', containerPort: PORTS[row], protocol: row === column ? 'UDP' : PROTOCOLS[column % 2] },
    ],
  })),
);

const one = fc.constantFrom;
const few = (item, minLength = 1, maxLength = 2) => fc.array(item, { minLength, maxLength });
const optional = (item) => fc.option(item, { nil: undefined, freq: 3 });

function selector(labels: Record<string, string[]>) {
  const requirement = one(...Object.keys(labels)).chain((key) =>
    fc.oneof(
      fc.record({ key: one(key), operator: one('In', 'NotIn'), values: fc.subarray(labels[key], { minLength: 1 }) }),
      fc.record({ key: one(key), operator: one('Exists', 'DoesNotExist') }),
    ),
  );
  const exact = Object.entries(labels).flatMap(([key, values]) => values.map((value) => ({ [key]: value })));
  return fc.oneof(
    one({}),
    fc.record({ matchLabels: one(...exact) }),
    fc.record({ matchExpressions: few(requirement) }),
  );
}

const podSelector = selector({ app: ['web', 'db', 'job'], tier: ['front', 'back'] });
const namespaceSelector = selector({
  team: ['a', 'b'],
  env: ['prod', 'dev'],
  'kubernetes.io/metadata.name': Object.keys(NAMESPACES),
});
const range = one('0.0.0.0/0', '10.244.1.0/24', '10.244.2.0/23', '192.168.77.0/24', '192.168.77.2/32', '::/0');
const protocol = one('TCP', 'TCP', 'UDP', 'SCTP');
const port = one(...PORTS);
const span = one({ start: 8080, end: 8081 }, { start: 8081, end: 9090 }, { start: 1, end: 8080 });
const portName = one('main', 'side');

const ordinaryPeer = fc.oneof(
  fc.record({ podSelector }),
  fc.record({ namespaceSelector }),
  fc.record({ podSelector, namespaceSelector }),
  fc.record({ ipBlock: fc.record({ cidr: range }) }),
  one(
    { ipBlock: { cidr: '0.0.0.0/0', except: ['10.244.0.0/16'] } },
    { ipBlock: { cidr: '10.0.0.0/8', except: ['10.244.2.0/24'] } },
  ),
);
const ordinaryPort = fc.oneof(
  fc.record({ protocol: optional(protocol), port: fc.oneof(port, portName) }),
  fc.record({ protocol }),
  fc.tuple(protocol, span).map(([protocol, { start, end }]) => ({ protocol, port: start, endPort: end })),
);
const ordinaryRules = (peers: string) =>
  optional(few(fc.record({ [peers]: optional(few(ordinaryPeer, 0)), ports: optional(few(ordinaryPort, 0)) }), 0));
const ordinary = fc.record({
  kind: one('NetworkPolicy'),
  apiVersion: one('networking.k8s.io/v1'),
  metadata: fc.record({ namespace: one(...Object.keys(NAMESPACES)) }),
  spec: fc.record({
    podSelector,
    policyTypes: one(undefined, ['Ingress'], ['Egress'], ['Ingress', 'Egress']),
    ingress: ordinaryRules('from'),
    egress: ordinaryRules('to'),
  }),
});

const podsPeer = fc.oneof(
  fc.record({ namespaces: namespaceSelector }),
  fc.record({ pods: fc.record({ namespaceSelector, podSelector }) }),
);
const egressPeer = fc.oneof(
  { arbitrary: podsPeer, weight: 3 },
  fc.record({ networks: few(range) }),
  fc.record({ nodes: selector({ 'kubernetes.io/hostname': ['node1', 'node3'] }) }),
);
const olderPort = fc.oneof(
  fc.record({ portNumber: fc.record({ protocol, port }) }),
  fc.tuple(protocol, span).map(([protocol, ends]) => ({ portRange: { protocol, ...ends } })),
  fc.record({ namedPort: portName }),
);
const destination = fc.record({ destinationPort: fc.oneof(fc.record({ number: port }), fc.record({ range: span })) });
const newerPort = fc.oneof(
  ...['tcp', 'udp', 'sctp'].map((key) => fc.record({ [key]: destination })),
  fc.record({ destinationNamedPort: portName }),
);

function admin(kind: string, actions: string[], more: object) {
  const isNewer = kind === 'ClusterNetworkPolicy';
  const ports = isNewer ? { protocols: optional(few(newerPort)) } : { ports: optional(few(olderPort)) };
  const rules = (peers: object) => few(fc.record({ action: one(...actions), ...peers, ...ports }), 0, 3);
  // A subject stays inside the cast, so that the rest of the cluster goes on working.
  const inCast = (given) => ({
    ...given,
    matchExpressions: [...(given.matchExpressions ?? []), { key: 'team', operator: 'Exists' }],
  });
  const subject = podsPeer.map(({ namespaces, pods }) =>
    pods
      ? { pods: { ...pods, namespaceSelector: inCast(pods.namespaceSelector) } }
      : { namespaces: inCast(namespaces) },
  );
  return fc.record({
    kind: one(kind),
    apiVersion: one(`policy.networking.k8s.io/${isNewer ? 'v1alpha2' : 'v1alpha1'}`),
    spec: fc.record({
      ...more,
      subject,
      ingress: rules({ from: few(podsPeer) }),
      egress: rules({ to: few(egressPeer) }),
    }),
  });
}

const priority = one(0, 5, 10, 20, 40, 100, 1000);
const older = fc.tuple(
  few(admin('AdminNetworkPolicy', ['Allow', 'Deny', 'Pass'], { priority }), 0, 3),
  few(admin('BaselineAdminNetworkPolicy', ['Allow', 'Deny', 'Deny'], {}), 0, 1),
);
const newer = fc.tuple(
  few(admin('ClusterNetworkPolicy', ['Accept', 'Deny', 'Pass'], { priority, tier: one('Admin', 'Baseline') }), 2, 5),
);

/** Each set is a list of objects that the API server takes. */
export function policySets(seed: number, numRuns: number) {
  const sets = fc.tuple(few(ordinary, 1, 5), fc.oneof(older, newer)).map(([first, rest]) => [...first, ...rest.flat()]);
  return fc.sample(sets, { seed, numRuns, unbiased: true }).map((set) =>
    JSON.parse(JSON.stringify(set)).map((policy, index) => {
      const name = policy.kind === 'BaselineAdminNetworkPolicy' ? 'default' : `p${index}`;
      return { ...policy, metadata: { ...policy.metadata, name, labels: { lab: 'staged' } } };
    }),
  );
}
