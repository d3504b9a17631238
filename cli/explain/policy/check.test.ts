import { expect, test } from 'vitest';
import { ApiError } from '../../../core/api/api-error.ts';
import { describeNameserver } from '../../../core/explain/nameserver.ts';
import { checkPolicies } from './check.ts';

const SERVICE_IP = '10.96.0.10';
const CACHE_IP = '169.254.20.10';
const POD = {
  metadata: { name: 'web-0', labels: { app: 'web' } },
  spec: { nodeName: 'n1' },
  status: { podIPs: [{ ip: 'fd00::5' }, { ip: '10.244.1.5' }] },
};
const REPLICAS = ['10.244.2.2', '10.244.3.2'];

const labelled = (matchLabels) => ({ matchLabels });
const having = (key, operator, ...values) => ({ matchExpressions: [{ key, operator, values }] });
const SYSTEM = labelled({ 'kubernetes.io/metadata.name': 'kube-system' });
const DNS_PODS = { namespaceSelector: SYSTEM, podSelector: labelled({ 'k8s-app': 'kube-dns' }) };
const both = (port, endPort) => ['UDP', 'TCP'].map((protocol) => ({ protocol, port, endPort }));
const block = (cidr, ...except) => ({ ipBlock: { cidr, except } });
const policy = (namespace, spec) => ({ metadata: { namespace, name: 'limit', uid: 'u' }, spec });
const egress = (...rules) => policy('shop', { podSelector: {}, policyTypes: ['Egress'], egress: rules });
const ingress = (...rules) => policy('kube-system', { podSelector: {}, ingress: rules });
const to = (...peers) => egress({ to: peers });
const from = (...peers) => ingress({ from: peers });

function check(
  policies,
  { port = 53, server = SERVICE_IP, forbidden = /^$/, cacheAddress, nodeIps = [], ...more } = {},
) {
  const ports = (number) => both(number).map((each) => ({ ...each, name: `service-${each.protocol}` }));
  const service = {
    namespace: 'kube-system',
    name: 'kube-dns',
    clusterIps: [SERVICE_IP],
    selector: { 'k8s-app': 'kube-dns' },
    ports: ports(53),
    endpoints: [...REPLICAS, 'fd00::2'].map((address) => ({
      address,
      ready: true,
      pod: address,
      node: 'n2',
      ports: ports(port),
    })),
  };
  const nameserver = describeNameserver(server, [CACHE_IP], {
    inventory: { services: [service], nodes: [{ addresses: nodeIps.map((address) => ({ address })) }] },
    topology: { dns: { cacheAddress } },
  });
  const containers = [
    {
      ports: [
        { name: 'dns', protocol: 'UDP', containerPort: port },
        { name: 'dns-tcp', containerPort: port },
      ],
    },
  ];
  const json = async ({ path }) => {
    if (forbidden.test(path)) throw new ApiError(403, { message: 'forbidden' });
    if (path === '/apis') return {};
    const [, namespace, kind] = /namespaces\/([^/]+)\/?(\w*)/.exec(path);
    if (kind === 'networkpolicies')
      return {
        metadata: { continue: more.next },
        items: policies.filter((each) => each.metadata.namespace === namespace),
      };
    if (kind !== 'pods') return { metadata: { labels: { team: namespace } } };
    const labels = { ...service.selector, tier: 'core' };
    return { items: REPLICAS.map((name) => ({ metadata: { name, labels }, spec: { containers } })) };
  };
  return checkPolicies({ json }, POD, {
    status: 'healthy',
    namespace: 'shop',
    nameserver,
    notes: [],
    findings: [],
    ...more,
  });
}

const TENANT = { forbidden: /kube-system(\/pods|$)/ };
const NAMED = [{ protocol: 'UDP', port: 'dns' }, { port: 'dns-tcp' }];

test.each([
  ['no policy', 'allowed', []],
  ['default deny', 'UDP', [egress()]],
  ['default deny, on the host network', 'allowed', [egress()], { hostNetwork: true }],
  ['no policyTypes and no egress rule', 'allowed', [policy('shop', { egress: [] })]],
  ['no policyTypes and an egress rule', 'UDP', [policy('shop', { egress: [{ ports: [{ port: 80 }] }] })]],
  ['egress rules of an Ingress policy', 'UDP', [egress(), policy('shop', { policyTypes: ['Ingress'], egress: [{}] })]],
  [
    "another pod's policy",
    'allowed',
    [policy('shop', { podSelector: labelled({ app: 'db' }), policyTypes: ['Egress'] })],
  ],
  ['policies add up', 'allowed', [egress(), egress({ to: [DNS_PODS], ports: both(53) })]],
  ['empty lists', 'allowed', [egress({ to: [], ports: [] })]],
  ['the protocol defaults to TCP', 'UDP', [egress({ ports: [{ port: 53 }] })]],
  ['UDP alone', 'TCP', [egress({ ports: [{ protocol: 'UDP' }] })]],
  ["the Service's port", 'UDP', [egress({ to: [DNS_PODS], ports: both(53) })], { port: 5353 }],
  ['a range', 'allowed', [egress({ ports: both(53, 5353) })], { port: 5353 }],
  ['a range too short', 'UDP', [egress({ ports: both(53, 5352) })], { port: 5353 }],
  ["the pods' port names", 'allowed', [egress({ ports: NAMED })], { port: 5353 }],
  ["the Service's port names", 'UDP', [egress({ ports: both('service-UDP') })]],
  ['port names, pods unread', 'not checked', [egress({ ports: NAMED })], TENANT],
  ['a podSelector alone stays in its namespace', 'UDP', [to({ podSelector: DNS_PODS.podSelector })]],
  ['both selectors must match', 'UDP', [to({ ...DNS_PODS, namespaceSelector: labelled({ team: 'x' }) })]],
  ['any namespace', 'allowed', [to({ namespaceSelector: {} })]],
  ['In', 'allowed', [to({ namespaceSelector: having('team', 'In', 'x', 'kube-system') })]],
  ['NotIn', 'UDP', [to({ namespaceSelector: having('team', 'NotIn', 'kube-system') })]],
  ['NotIn, with no such label', 'allowed', [to({ namespaceSelector: having('x', 'NotIn', 'y') })]],
  ['Exists', 'UDP', [to({ namespaceSelector: having('constructor', 'Exists') })]],
  ['DoesNotExist', 'UDP', [to({ ...DNS_PODS, podSelector: having('tier', 'DoesNotExist') })]],
  ['a later operator', 'not checked', [to({ namespaceSelector: having('team', 'Gt') })]],
  ['the usual rule, labels unread', 'allowed', [to(DNS_PODS)], TENANT],
  ['another label, unread', 'not checked', [to({ namespaceSelector: labelled({ team: 'x' }) })], TENANT],
  ['everywhere', 'allowed', [to(block('0.0.0.0/0'))]],
  ['the other family', 'UDP', [to(block('::/0'))]],
  ['the internet only', 'UDP', [to(block('0.0.0.0/0', '10.0.0.0/8'))]],
  ["the Service's address", 'not checked', [to(block(`${SERVICE_IP}/32`))]],
  ['deny at the DNS pods', 'UDP', [ingress()]],
  ['admitted by namespace', 'allowed', [from({ namespaceSelector: labelled({ team: 'shop' }) })]],
  ['admitted by address', 'allowed', [from(block('10.244.1.0/24'))]],
  ['only their own namespace admitted', 'UDP', [from({ podSelector: {} })]],
  ['DNS pods on the host network', 'allowed', [ingress()], { nodeIps: REPLICAS }],
  ['a selector for those', 'not checked', [to(DNS_PODS)], { nodeIps: REPLICAS }],
  ['a cache, and a rule for the pods', 'UDP', [to(DNS_PODS)], { server: CACHE_IP }],
  ['a cache, and a rule for it', 'allowed', [to(block(`${CACHE_IP}/32`)), ingress()], { server: CACHE_IP }],
  ["a cache at the Service's address", 'not checked', [to(DNS_PODS)], { cacheAddress: SERVICE_IP }],
  ['a public nameserver', 'UDP', [to({ namespaceSelector: {} })], { server: '9.9.9.9' }],
  ["a node's own address", 'not checked', [egress()], { server: '10.0.0.1', nodeIps: ['10.0.0.1'] }],
  ['a sidecar', 'not checked', [egress()], { server: '127.0.0.1' }],
  ['policies unread', 'not checked', [egress()], { forbidden: /networkpolicies/ }],
  ['too many policies', 'not checked', [egress()], { next: 'more' }],
  ["cluster DNS's unread", 'not checked', [], { forbidden: /kube-system/ }],
  ['default deny needs no more', 'UDP', [egress()], { forbidden: /kube-system/ }],
  ['an older aggregator', 'not checked', [egress()], { nameserver: undefined }],
])('%s: %s', async (_, verdict, policies, options = {}) => {
  const { findings, notChecked, status } = await check(policies, options);
  const blocked = /over (UDP|TCP)/.exec(findings[0]?.summary)?.[1];
  expect(blocked ?? (notChecked.length > 0 ? 'not checked' : 'allowed')).toBe(verdict);
  expect(status).toBe(blocked ? 'degraded' : 'healthy');
});

test.each([
  [egress, { port: 5353 }],
  [ingress, { port: 5353 }],
  [egress, { server: CACHE_IP }],
])('the rule in the fix lifts the block (%#)', async (limit, options) => {
  const [finding] = (await check([limit()], options)).findings;
  const { metadata } = limit();
  expect(finding).toMatchObject({ severity: 'warning', scope: 'tenant', namespace: 'shop', objects: [metadata] });
  expect(finding.fix).toContain(`${metadata.namespace}/limit`);
  const rule = JSON.parse(finding.fix.slice(finding.fix.indexOf('{')));
  expect(await check([limit(rule)], options)).toMatchObject({ findings: [], notChecked: [] });
});

test('says so where only some backends are blocked', async () => {
  const { findings } = await check([to(block('10.244.2.0/24'))]);
  expect(findings[0].summary).toContain('1 of the 2 backends');
});
