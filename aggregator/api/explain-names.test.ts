// The findings about the name and the pod, over a scripted cluster DNS.
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../../core/cluster/settings.ts';
import { explain } from '../../core/explain/explain.ts';
import { parseExplainRequest } from '../../core/explain/request.ts';
import { buildTopology } from '../../core/topology/topology.ts';
import { INVENTORY } from '../../demo/cluster/inventory.ts';
import { AGENTS, RESOLV_CONF, SERVICE_ADDRESSES } from '../../demo/cluster/layout.ts';
import { stagedServices } from '../../demo/cluster/service-directory.ts';

const service = (name, more) => ({
  namespace: 'shop',
  name,
  clusterIps: [],
  ports: [],
  selector: {},
  endpoints: [],
  ...more,
});
const member = (pod, more) => ({ address: '10.244.1.9', ready: true, pod, ports: [], ...more });
const inventory = {
  ...INVENTORY,
  services: [
    ...INVENTORY.services.filter(({ name }) => name === 'kube-dns' || name === 'kubernetes'),
    service('orders', { clusterIps: ['10.96.0.77'] }),
    service('db', {
      endpoints: [member('db-0', { hostname: 'db-0' }), member('db-1', { hostname: 'db-1', ready: false })],
    }),
    service('cache', { endpoints: [member('cache-0')] }),
    service('idle', { selector: { app: 'idle' } }),
    service('dead', { externalName: 'gone.example.com' }),
  ],
};
const RECORDS = {
  'orders.shop.svc.cluster.local': '10.96.0.77',
  'db-0.db.shop.svc.cluster.local': '10.244.1.9',
  'www.example.com': '192.0.2.80',
};
const agents = AGENTS.map(({ node, network }) => ({
  node,
  network,
  reporting: true,
  facts: { resolvConf: RESOLV_CONF[network], hostsFile: '' },
}));
const situation = { now: 0, inventory, topology: buildTopology(inventory, agents), settings: DEFAULT_SETTINGS };

function reply({ name, type, server }, silent) {
  if (silent(name, server.address)) return { ending: 'timeout', rttMs: 2000 };
  const isKnown = server.address === SERVICE_ADDRESSES.dns || !name.endsWith('.local');
  const data = isKnown ? RECORDS[name] : undefined;
  const answers = data && type === 'A' ? [{ name, type, data }] : [];
  const answer = { rcode: data ? 0 : 3, recursionAvailable: true, answers, additionals: [] };
  return { ending: 'answered', rttMs: server.address === SERVICE_ADDRESSES.dns ? 2 : 1, answer };
}

async function told(name, pod = {}, silent = (_name, _server) => false) {
  const run = async (probe) => reply(probe, silent);
  const world = { situation: () => situation, services: stagedServices(() => inventory), run };
  const request = parseExplainRequest(JSON.stringify({ name, namespace: 'shop', ...pod }));
  const { findings } = await explain(request, world, () => []);
  return findings.map(({ code, summary, fix }) => `${code}: ${summary} ${fix}`).join('\n');
}

const alias = (ip, name) => ({ hostAliases: [{ ip, hostnames: [name] }] });
const none = (server) => ({ dnsPolicy: 'None', dnsConfig: { nameservers: [server] } });
const elsewhere = { namespace: 'default' };

test.each([
  ['orders', elsewhere, /^service-not-found.*in the namespace shop.*use the name orders\.shop\./],
  ['orders.shpo', {}, /^service-not-found.*orders\.shop/],
  ['orders.default', {}, /^service-not-found.*orders\.shop/],
  ['odrers.shop', elsewhere, /^service-not-found.*similar name, orders/],
  ['orders-svc', {}, /^service-not-found.*similar name, orders/],
  ['orders.shop.cluster.local', {}, /^service-not-found.*orders\.shop\.svc\.cluster\.local/],
  ['orders.', {}, /^service-not-found.*not a form of its name/],
  ['billing', {}, /^service-not-found.*Create the Service shop\/billing/],
  ['db-0', {}, /^service-not-found.*db-0\.db\.shop/],
  ['db-0.mysql', {}, /^service-not-found.*db-0\.db\.shop/],
  ['db-1.db', {}, /^service-not-found.*not Ready/],
  ['cache-0.cache.shop', {}, /^service-not-found.*serviceName/],
  ['dead', {}, /^service-not-found.*gone\.example\.com/],
  ['idle', {}, /^service-no-endpoints/],
  ['orders', { dnsPolicy: 'Default' }, /^pod-dns-misconfigured.*dnsPolicy is Default/],
  ['orders.shop', { hostNetwork: true }, /^pod-dns-misconfigured.*ClusterFirstWithHostNet/],
  ['orders', none(SERVICE_ADDRESSES.dns), /^pod-dns-misconfigured.*dnsConfig\.searches/],
  ['orders', none('192.0.2.53'), /^pod-dns-misconfigured.*dnsConfig\.nameservers/],
  ['orders', { dnsConfig: { nameservers: ['192.0.2.53'] } }, /under musl.*dnsConfig\.nameservers/],
  ['orders.shop', { dnsConfig: { options: [{ name: 'ndots', value: '1' }] } }, /under musl.*ndots/],
  ['orders', alias('192.0.2.7', 'Orders'), /^pod-dns-misconfigured.*hostAliases/],
])('%s for %j', async (name, pod, wording) => {
  expect(await told(name, pod)).toMatch(wording);
});

test.each([
  ['orders', {}],
  ['db-0.db', {}],
  ['orders', { hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' }],
  ['orders', alias('10.96.0.77', 'orders')],
  ['www.example.com', alias('192.0.2.7', 'www.example.com')],
  ['www.example.com', { dnsPolicy: 'Default' }],
  ['gone.example.com', {}],
  ['orders.com', {}],
  ['www.gone.shop', {}],
  ['api.svc.example.com', {}],
  ['node1', {}],
])('%s for %j gets no finding', async (name, pod) => {
  expect(await told(name, pod)).toBe('');
});

test.each(['orders', 'ordrs', 'dead', 'idle'])('%s gets none while cluster DNS is down', async (name) => {
  const isDown = (_, server) => server === SERVICE_ADDRESSES.dns;
  expect(await told(name, {}, isDown)).toBe('');
  expect(await told(name, { dnsConfig: { nameservers: ['192.0.2.53'] } }, isDown)).toBe('');
});

test.each(['dead', 'intranet'])('%s gets none while the upstream is silent', async (name) => {
  expect(await told(name, {}, (asked) => !asked.endsWith('.local'))).toBe('');
});
