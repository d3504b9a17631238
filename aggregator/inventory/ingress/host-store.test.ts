import { describe, expect, test } from 'vitest';
import { slimService, slimSlice } from '../services.ts';
import { createStore } from '../store.ts';
import { slimCertificate, slimChallenge, slimOrder, slimRequest } from './cert-manager.ts';
import { slimHostEvent } from './events.ts';
import { slimGateway, slimHttpRoute } from './gateways.ts';
import { slimIngressClass } from './ingress-classes.ts';
import { slimIngress } from './ingresses.ts';
import { slimIssuer } from './issuers.ts';
import { slimRoute } from './openshift-routes.ts';

const NOW = 9_000_000;
const CUTS = {
  ingressClasses: slimIngressClass,
  ...{ ingresses: slimIngress, gateways: slimGateway, httpRoutes: slimHttpRoute, routes: slimRoute },
  ...{ certificates: slimCertificate, orders: slimOrder, challenges: slimChallenge, hostEvents: slimHostEvent },
  requests: slimRequest,
  ...{ issuers: slimIssuer, clusterIssuers: slimIssuer, services: slimService, slices: slimSlice },
};
const at = (seconds) => new Date(seconds * 1000).toISOString();
const made = (seconds) => ({ creationTimestamp: at(seconds) });
const object = (name, spec, status, metadata) => ({
  metadata: { name, uid: name, namespace: 'ns', ...made(100), ...metadata },
  spec,
  status,
});
const ingress = (name, hosts, { ip, tls, ...metadata } = {}) =>
  object(
    name,
    { rules: hosts.map((host) => ({ host })), tls },
    { loadBalancer: { ingress: ip && [{ ip }] } },
    metadata,
  );
const challenge = (name, spec, status, metadata) =>
  object(
    name,
    { type: 'HTTP-01', dnsName: 'a.test', token: 't', key: 'k', url: 'https://ca/1', ...spec },
    status,
    metadata,
  );
const certificate = (name, dnsNames, issuerRef, status, metadata) =>
  object(name, { dnsNames, secretName: name, issuerRef }, status, metadata);
const issuer = (name, ...solvers) => object(name, { acme: { server: 'https://ca/dir', solvers } });
const condition = (type, status, reason, seconds = 100) => ({ type, status, reason, lastTransitionTime: at(seconds) });

function setUp(objects = {}) {
  const names = [...Object.keys(CUTS), 'nodes', 'agents', 'warnings', 'dnsCandidates', 'corefiles'];
  names.push('policies', 'validating', 'mutating', 'apiServices', 'setupEvents');
  const items = Object.fromEntries(names.map((name) => [name, []]));
  const states = Object.fromEntries(names.map((name) => [name, { listed: true }]));
  const sources = Object.fromEntries(names.map((it) => [it, { items: () => items[it], state: () => states[it] }]));
  const clock = { now: NOW };
  const inventory = createStore(sources, { namespace: 'ns', aggregatorNode: 'n' }, () => clock.now);
  function set(changes) {
    for (const [name, list] of Object.entries(changes)) items[name] = list.map((it) => CUTS[name](it)).filter(Boolean);
    return inventory().hosts;
  }
  return { set, states, clock, inventory, hosts: set(objects) };
}

const byName = (hosts, pick) => Object.fromEntries(hosts.map((it) => [it.name, pick(it)]));

describe('DNS-01', () => {
  const acme = { name: 'acme' };
  const dns01 = (name, spec, status) => challenge(name, { type: 'DNS-01', issuerRef: acme, ...spec }, status);
  const issuers = [issuer('acme', { dns01: {} })];

  test('a name, its wildcard and a host under that all wait for the Challenge that is presented', () => {
    const { hosts } = setUp({
      issuers,
      ingresses: [ingress('web', ['www.a.test'])],
      certificates: [certificate('c', ['a.test', '*.a.test'], acme)],
      challenges: [dns01('first', { wildcard: true }, { presented: true }), dns01('second', {}, { state: 'pending' })],
    });
    const first = 'first _acme-challenge.a.test';
    expect(byName(hosts, ({ acme: { dns01 } }) => `${dns01.name} ${dns01.record}`)).toEqual({
      '*.a.test': first,
      'a.test': first,
      'www.a.test': first,
    });
  });

  test("keeps the solver's settings and none of its credentials, and drops a Challenge that has passed", () => {
    const azureDNS = { hostedZoneName: 'A.test.', clientID: 'hush' };
    const solver = {
      waitInsteadOfSelfCheck: '1m',
      dns01: { cnameStrategy: 'Follow', nameservers: ['r:53'], azureDNS },
    };
    const { hosts, set } = setUp({ issuers, challenges: [dns01('one', { solver }, { presented: true })] });
    expect(hosts[0].acme.dns01.solver).toEqual({
      ...{ provider: 'azureDNS', followsCnames: true, zone: 'a.test' },
      ...{ skipsSelfCheck: true, resolvers: ['r:53'] },
    });
    const certificates = [certificate('c', ['a.test'], acme)];
    expect(set({ certificates, challenges: [dns01('one', {}, { state: 'valid' })] })[0].acme.dns01).toBeUndefined();
  });
});

describe('sources', () => {
  test('merges rules, TLS hosts and annotations by name, and leaves out what serves no host', () => {
    const annotations = {
      'external-dns.alpha.kubernetes.io/hostname': 'old.test., bad name',
      'external-dns.kubernetes.io/hostname': 'new.test',
      'external-dns.kubernetes.io/target': 'LB.test.',
    };
    const { hosts } = setUp({
      ingresses: [
        ingress('later', ['a.test'], { ...made(200), namespace: 'other', annotations }),
        ingress('web', ['A.test', '192.0.2.1', undefined, 'a.*.test', 7], {
          ip: '2001:DB8:0::1',
          tls: [{ hosts: ['*.test'], secretName: 's' }],
        }),
        ingress('cm-acme-http-solver-x', ['solver.test']),
        ingress('labelled', ['solver.test'], { labels: { 'acme.cert-manager.io/http01-solver': 'true' } }),
        ingress('going', ['gone.test'], { deletionTimestamp: at(1) }),
      ],
    });
    expect(hosts.map((it) => it.name)).toEqual(['*.test', 'a.test', 'new.test', 'old.test']);
    expect(hosts[1]).toMatchObject({
      namespace: 'ns',
      acme: undefined,
      sources: [
        { kind: 'Ingress', name: 'web', addresses: ['2001:db8::1'], tlsSecret: 's' },
        { name: 'later', addresses: [], targets: ['lb.test'] },
      ],
    });
  });

  test('intersects HTTPRoutes with listeners, and lets a Gateway speak for the rest', () => {
    const tls = { certificateRefs: [{ name: 's' }] };
    const listeners = [
      { name: 'wild', hostname: '*.a.test', port: 80, protocol: 'HTTP' },
      { name: 'b', hostname: 'b.test', port: 443, protocol: 'HTTPS', tls },
      { name: 'c', hostname: 'c.test', port: 443, protocol: 'HTTPS', tls },
      { name: 'plain', hostname: 'plain.test', port: 81, protocol: 'HTTP' },
    ];
    const conditions = [condition('Programmed', 'False', 'Pending'), condition('Conflicted', 'False', 'NoConflicts')];
    const status = { addresses: [{ value: '192.0.2.1' }], conditions };
    const { hosts } = setUp({
      gateways: [object('gw', { listeners }, status, { annotations: { 'cert-manager.io/issuer': 'le' } })],
      issuers: [issuer('le', { http01: {} })],
      httpRoutes: [
        object('named', { hostnames: ['x.y.a.test', 'a.test', 'c.test'], parentRefs: [{ name: 'gw', port: 80 }] }),
        object('inherits', { parentRefs: [{ name: 'gw', sectionName: 'b' }] }),
        object('mesh', { hostnames: ['m.a.test'], parentRefs: [{ group: '', kind: 'Service', name: 'gw' }] }),
        object('stray', { hostnames: ['s.a.test'], parentRefs: [{ name: 'gw', namespace: 'other' }] }),
      ],
    });
    expect(byName(hosts, (it) => [...it.sources.map((source) => source.name), it.acme?.method])).toEqual({
      'b.test': ['inherits', 'HTTP-01'],
      'c.test': ['gw', 'HTTP-01'],
      's.a.test': ['stray', undefined],
      'x.y.a.test': ['named', undefined],
    });
    expect(hosts[0].sources).toMatchObject([{ addresses: ['192.0.2.1'], tlsSecret: 's', warnings: ['Pending'] }]);
  });

  test("gives a Route its router's name once admitted", () => {
    const router = (host, ...conditions) => ({
      ingress: [{ host, routerCanonicalHostname: 'router.test', conditions }],
    });
    const { hosts } = setUp({
      routes: [
        object('a', { subdomain: 'a' }, router('a.test', condition('Admitted', 'True'))),
        object('b', { host: 'b.test' }, router('b.test', condition('Admitted', 'False', 'HostAlreadyClaimed'))),
      ],
    });
    expect(byName(hosts, (it) => it.sources[0])).toMatchObject({
      'a.test': { addresses: ['router.test'], warnings: [] },
      'b.test': { addresses: [], warnings: ['HostAlreadyClaimed'] },
    });
  });

  test('quotes the three newest Events about this very object', () => {
    const event = (message, about, times) => ({
      metadata: {},
      involvedObject: { kind: 'Ingress', namespace: 'ns', name: 'web', ...about },
      message,
      ...times,
    });
    const { hosts, set } = setUp({
      ingresses: [ingress('web', ['a.test'])],
      hostEvents: [
        event('oldest', { uid: 'web' }, { lastTimestamp: at(110) }),
        event('by name', {}, { eventTime: at(140) }),
        event('second', { uid: 'web' }, { lastTimestamp: null, eventTime: at(130) }),
        event('second', { uid: 'web' }, { lastTimestamp: at(125) }),
        event('third', { uid: 'web' }, { lastTimestamp: at(120) }),
        event('a namesake', { uid: 'other' }, { lastTimestamp: at(150) }),
        event('another group', { apiVersion: 'networking.internal.knative.dev/v1alpha1' }, { lastTimestamp: at(150) }),
      ],
    });
    expect(hosts[0].sources[0].warnings).toEqual(['by name', 'second', 'third']);
    expect(
      set({ hostEvents: [event('before it was made', {}, { eventTime: at(50) })] })[0].sources[0].warnings,
    ).toEqual([]);
  });

  test('keeps the oldest hosts within its bounds, and says so', () => {
    const names = (prefix, count) => Array.from({ length: count }, (_, index) => `h${index}.${prefix}`);
    const ingresses = names('x.test', 21).map((name, index) =>
      ingress(name, names(name, index ? 1000 : 1500), made(100 + index)),
    );
    const { hosts, inventory } = setUp({ ingresses: ingresses.toReversed() });
    expect(hosts).toHaveLength(20_000);
    expect(hosts.filter((it) => it.name.endsWith('.h0.x.test'))).toHaveLength(1000);
    expect(hosts.some((it) => it.name.endsWith('.h20.x.test'))).toBe(false);
    expect(inventory().gaps).toEqual([
      { resource: 'hosts', reason: expect.stringMatching(/20000 hosts.*h0.x.test has more than 1000/) },
    ]);
    expect(
      setUp({ ingresses: names('x.test', 9).map((name) => ingress(name, ['a.test'])) }).hosts[0].sources,
    ).toHaveLength(8);
  }, 30_000);
});

describe('acme', () => {
  test('takes a Challenge with no issuer, and adds a host for it', () => {
    const { hosts } = setUp({
      ingresses: [ingress('web', ['*.w.test'], { namespace: 'other' })],
      challenges: [
        challenge('shown', {}, { presented: true, reason: 'no such host' }),
        challenge('waiting', {}, {}, made(200)),
        challenge('wild', { type: 'DNS-01', dnsName: 'w.test', wildcard: true }),
        challenge('dns', { type: 'DNS-01', dnsName: 'd.test' }),
      ],
    });
    expect(hosts).toMatchObject([
      { name: '*.w.test', namespace: 'ns', acme: { method: 'DNS-01', challenge: undefined } },
      {
        name: 'a.test',
        sources: [],
        acme: { server: 'https://ca/1', challenge: { name: 'shown', token: 't', key: 'k', reason: 'no such host' } },
      },
      { name: 'd.test', sources: [], acme: { method: 'DNS-01' } },
    ]);
  });

  test("picks a Certificate's solver by its selectors", () => {
    const le = { name: 'le', kind: 'ClusterIssuer' };
    const solvers = [
      { http01: {} },
      { dns01: {}, selector: { matchLabels: { dns: 'yes' } } },
      { dns01: {}, selector: { dnsZones: ['z.test'] } },
      { http01: {}, selector: { dnsZones: ['deep.z.test'] } },
      { http01: {}, selector: { dnsNames: ['named.z.test'] } },
    ];
    const { hosts } = setUp({
      clusterIssuers: [object('le', issuer('le', ...solvers).spec, {}, { namespace: undefined })],
      issuers: [object('ca', { ca: {} })],
      ingresses: [
        ingress('web', ['under.z.test', 'too.far.z.test', 'label.test', 'ca.test', 'ext.test', 'unknown.test']),
      ],
      certificates: [
        certificate('many', ['plain.test', '*.z.test', 'unserved.z.test', 'a.deep.z.test', 'named.z.test'], le),
        certificate('label', ['label.test'], le, {}, { labels: { dns: 'yes' } }),
        certificate('ca', ['ca.test'], { name: 'ca' }),
        certificate('ext', ['ext.test'], { name: 'le', group: 'awspca.cert-manager.io' }),
        certificate('unknown', ['unknown.test', 'unserved.test'], { name: 'missing' }),
      ],
    });
    expect(byName(hosts, ({ acme }) => (acme ? `${acme.certificate.name} ${acme.method}` : 'none'))).toEqual({
      'plain.test': 'many HTTP-01',
      'a.deep.z.test': 'many HTTP-01',
      'named.z.test': 'many HTTP-01',
      'under.z.test': 'many DNS-01',
      'label.test': 'label DNS-01',
      'unknown.test': 'unknown undefined',
      'unserved.test': 'unknown undefined',
      'unserved.z.test': 'many DNS-01',
      '*.z.test': 'many DNS-01',
      'too.far.z.test': 'none',
      'ca.test': 'none',
      'ext.test': 'none',
    });
  });

  test.each([
    [{ 'cert-manager.io/issuer': 'le' }, { server: 'https://ca/dir', method: 'HTTP-01' }],
    [{ 'cert-manager.io/cluster-issuer': 'le' }, {}],
    [{ 'kubernetes.io/tls-acme': 'true' }, {}],
    [{ 'cert-manager.io/issuer': 'ca' }, undefined],
    [{ 'cert-manager.io/issuer': 'le', 'cert-manager.io/issuer-group': 'other.test' }, undefined],
  ])('reads %j for TLS hosts', (annotations, acme) => {
    const { hosts } = setUp({
      issuers: [issuer('le', { http01: {} }), object('ca', { selfSigned: {} })],
      ingresses: [ingress('web', ['a.test', 'b.test'], { annotations, tls: [{ hosts: ['a.test'], secretName: 's' }] })],
    });
    expect(hosts.map((it) => it.acme)).toEqual([acme, undefined]);
  });

  test("passes on the CA's error until a certificate has come", () => {
    const failed = object('o', { dnsNames: ['a.test'] }, { state: 'invalid', reason: 'order failed' }, made(200));
    const { hosts, set } = setUp({
      issuers: [issuer('le', { http01: {} })],
      certificates: [certificate('c', ['a.test'], { name: 'le' }, { conditions: [condition('Ready', 'True')] })],
      orders: [failed],
    });
    expect(hosts[0].acme).toMatchObject({ caError: 'order failed', certificate: { ready: true } });
    const challenges = [challenge('x', {}, { state: 'invalid', reason: 'timeout' }, made(200))];
    expect(set({ challenges })[0].acme).toMatchObject({ caError: 'timeout', challenge: undefined });
    const orders = [failed, object('p', failed.spec, { state: 'valid' }, made(300))];
    expect(set({ orders })[0].acme).toMatchObject({ caError: undefined, server: 'https://ca/dir' });
  });

  test('finds the solver by owner, then label, then name', () => {
    const service = (name, metadata) => object(name, {}, {}, metadata);
    const owner = (uid) => ({ ownerReferences: [{ kind: 'Challenge', uid }] });
    const label = (name) => ({ labels: { [`acme.cert-manager.io/${name}`]: String(0x11e60398) } });
    const own = challenge('x', { token: 'Wikipedia' });
    const slice = {
      ...service('s', { labels: { 'kubernetes.io/service-name': 'owned' } }),
      endpoints: [{ addresses: ['10.0.0.1'] }],
    };
    const { set } = setUp({ challenges: [own], slices: [slice] });
    const services = [
      service('cm-acme-http-solver-theirs', owner('y')),
      service('cm-acme-http-solver-a'),
      service('by-token', label('http-token')),
      service('owned', owner('x')),
    ];
    const solverWith = (count) => set({ services: services.slice(0, count) })[0].acme.challenge.solver;
    expect(solverWith(4)).toEqual({ service: 'owned', readyEndpoints: 1 });
    expect(solverWith(3)).toEqual({ service: 'by-token', readyEndpoints: 0 });
    expect(solverWith(2).service).toBe('cm-acme-http-solver-a');
    expect(solverWith(1)).toBeUndefined();
    set({ challenges: [own, challenge('y', { dnsName: 'b.test' })] });
    expect(solverWith(2)).toBeUndefined();
    const byDomain = service('by-domain', { labels: { 'acme.cert-manager.io/http-domain': '126550608' } });
    expect(set({ services: [byDomain] })[0].acme.challenge.solver.service).toBe('by-domain');
  });
});

describe('changedAt', () => {
  test('moves for hosts, TLS, addresses and new Challenges, and for nothing else', () => {
    const other = ingress('other', ['z.test']);
    const { hosts, set, clock } = setUp({ ingresses: [ingress('web', ['a.test', 'b.test']), other] });
    const after = (changes) => {
      clock.now += 1;
      return set(changes)[0].changedAt - NOW;
    };
    const web = (names, options) => ({ ingresses: [ingress('web', names, options), other] });
    expect(set(web(['b.test', 'a.test'], { annotations: { note: 'x' } }))).toBe(hosts);
    expect(after(web(['a.test']))).toBe(1);
    expect(after(web(['a.test'], { ip: '192.0.2.1' }))).toBe(2);
    expect(after(web(['a.test'], { ip: '192.0.2.1', tls: [{ secretName: 's' }] }))).toBe(3);
    expect(after({ challenges: [challenge('x', {}, { reason: 'one' })] })).toBe(4);
    expect(after({ challenges: [challenge('x', {}, { reason: 'two' })] })).toBe(4);
    expect(after({ challenges: [] })).toBe(4);
    expect(set({}).at(-1)).toBe(hosts.at(-1));
  });

  test("dates each type's first listing by the objects' own timestamps, however late it comes", () => {
    const write = (part, seconds) => ({ time: at(seconds), fieldsV1: { [`f:${part}`]: {} } });
    const { set, states } = setUp();
    const names = ['ingresses', 'gateways', 'httpRoutes', 'challenges'];
    for (const name of names) states[name] = { listed: false };
    set({});
    const listings = {
      ingresses: [
        ingress('a', ['a.test'], { generation: 2, managedFields: [write('spec', 200), write('metadata', 900)] }),
        ingress('b', ['b.test'], { generation: 1, managedFields: [write('spec', 900), write('status', 300)] }),
      ],
      gateways: [
        object('gw', { listeners: [{ protocol: 'HTTP' }] }, { conditions: [condition('Programmed', 'True', '', 400)] }),
      ],
      httpRoutes: [object('c', { hostnames: ['c.test'], parentRefs: [{ name: 'gw' }] })],
      challenges: [challenge('d', { dnsName: 'd.test' }, {}, { ...made(500), managedFields: [write('spec', 900)] })],
    };
    for (const name of names.toReversed()) {
      states[name] = { listed: true };
      set({ [name]: listings[name] });
    }
    expect(set({}).map((it) => it.changedAt / 1000)).toEqual([200, 300, 400, 500]);
  });
});

test('dates every page of a first listing by its own timestamps', () => {
  const { set, states } = setUp();
  states.ingresses = { listed: false };
  const all = ['a', 'b', 'c'].map((name) => ingress(name, [`${name}.test`]));
  const [first] = set({ ingresses: all.slice(0, 1) });
  set({ ingresses: all.slice(0, 2) });
  states.ingresses = { listed: true };
  const hosts = set({ ingresses: all });
  expect(hosts.map(({ changedAt }) => changedAt)).toEqual([100_000, 100_000, 100_000]);
  expect(hosts[0]).toBe(first);
});

describe('routing', () => {
  const path = (path, name, port = { number: 80 }) => ({ path, backend: { service: { name, port } } });
  const routed = (name, paths, spec, metadata, ip = '192.0.2.1') =>
    object(
      name,
      { rules: [{ host: 'a.test', http: { paths } }], ...spec },
      { loadBalancer: { ingress: [{ ip }] } },
      metadata,
    );
  const nginx = { ingressClassName: 'nginx' };
  const ingressClasses = [object('nginx', { controller: 'k8s.io/ingress-nginx' })];
  const doubts = (hosts) => hosts.flatMap(({ sources }) => sources.map(({ unadmitted }) => unadmitted?.why));

  test('says what each backend lacks, and keeps the host while only its pods change', () => {
    const paths = [
      path('/', 'web'),
      path('/api(/|$)(.*)', 'gone'),
      path('/port/.*', 'web', { name: 'grpc' }),
      path('/idle/*', 'idle'),
      path('/action', 'redirect', { name: 'use-annotation' }),
    ];
    const slice = (address) => ({
      ...object('s', {}, {}, { labels: { 'kubernetes.io/service-name': 'web' } }),
      ports: [{ port: 8080 }],
      endpoints: [{ addresses: [address] }],
    });
    const services = ['web', 'idle'].map((name) => object(name, { clusterIP: '10.96.0.5', ports: [{ port: 80 }] }));
    const { hosts, set } = setUp({ ingresses: [routed('web', paths)], services, slices: [slice('10.0.0.1')] });
    const states = hosts[0].sources[0].rules.map(({ path, backends: [it] }) => [path, it?.state.lacks ?? it?.state]);
    expect(Object.fromEntries(states)).toEqual({
      ...{ '/': 'fine', '/api': 'service', '/port/': 'port', '/idle/': 'endpoint', '/action': undefined },
    });
    expect(set({ slices: [slice('10.0.0.2')] })).toBe(hosts);
  });

  test('follows a backend that breaks, goes and is mended, and leaves the other hosts as they are', () => {
    const to = (name) => routed(name, [], { rules: [{ host: `${name}.test`, http: { paths: [path('/', name)] } }] });
    const service = (name, port = 80) => object(name, { clusterIP: '10.96.0.5', ports: [{ port }] });
    const slice = (name) => ({
      ...object(name, {}, {}, { labels: { 'kubernetes.io/service-name': name } }),
      ports: [{ port: 8080 }],
      endpoints: [{ addresses: ['10.0.0.1'] }],
    });
    const sound = { services: [service('a'), service('b')], slices: [slice('a'), slice('b')] };
    const { hosts, set } = setUp({ ingresses: [to('a'), to('b')], ...sound });
    for (const [change, expected] of [
      [{ slices: [slice('b')] }, 'endpoint'],
      [{ services: [service('a', 81), service('b')] }, 'port'],
      [{ services: [service('b')] }, 'service'],
      [{ ingresses: [to('a'), to('b'), to('c')] }, 'service'],
      [sound, 'fine'],
    ]) {
      const [a, b] = set(change);
      const { state } = a.sources[0].rules[0].backends[0];
      expect(state.lacks ?? state).toBe(expected);
      expect(b).toBe(hosts[1]);
    }
  });

  test('takes in the backends of many Services a share at a time, with no further change', () => {
    const to = (name) => routed(name, [], { rules: [{ host: `${name}.test`, http: { paths: [path('/', name)] } }] });
    const { inventory, hosts } = setUp({ ingresses: Array.from({ length: 500 }, (_, index) => to(`s${index}`)) });
    const judged = (all) => all.filter(({ sources }) => sources[0].rules[0].backends[0].state).length;
    expect([judged(hosts), judged(inventory().hosts)]).toEqual([400, 500]);
  });

  test('gives the default backend of an Ingress with no rules to its TLS hosts', () => {
    const spec = { defaultBackend: path('/', 'web').backend, tls: [{ hosts: ['a.test'] }] };
    const { hosts } = setUp({ ingresses: [object('web', spec)] });
    expect(hosts[0].sources[0].rules).toMatchObject([{ path: '/', backends: [{ service: 'web', port: 80 }] }]);
  });

  test('doubts a class only where the classes can be read', () => {
    const ingresses = [{}, { ingressClassName: 'x' }, nginx].map((spec, at) =>
      routed(`i${at}`, [path('/', 'web')], spec),
    );
    const { hosts, set, states } = setUp({ ingresses, ingressClasses });
    expect(doubts(hosts)).toEqual(['no-class', 'unknown-class', undefined]);
    states.ingressClasses = { listed: false };
    expect(doubts(set({}))).toEqual([undefined, undefined, undefined]);
  });

  test.each([
    ['the same path', '/', {}, undefined, 'host-taken'],
    ['another path', '/api', {}, undefined, undefined],
    ['a canary', '/', { 'nginx.ingress.kubernetes.io/canary': 'true' }, undefined, undefined],
    ['another load balancer', '/', {}, '192.0.2.2', undefined],
    ['no address', '/api', {}, '', 'host-shared'],
  ])('a second team with %s', (_, at, annotations, ip, why) => {
    const second = routed('b', [path(at, 'web')], nginx, { ...made(200), namespace: 'other', annotations }, ip);
    const { hosts } = setUp({ ingresses: [routed('a', [path('/', 'web')], nginx), second], ingressClasses });
    expect(doubts(hosts)).toEqual([undefined, why]);
  });

  test("reads a route's admission, for which one acceptance is enough", () => {
    const route = (name, gateway, ...accepted) =>
      object(
        name,
        { hostnames: [name], parentRefs: [{ name: gateway }] },
        { parents: accepted.map((it) => ({ parentRef: { name: gateway }, conditions: [condition('Accepted', it)] })) },
      );
    const { hosts } = setUp({
      gateways: [object('gw', { listeners: [{ protocol: 'HTTP', hostname: '*.test' }] })],
      httpRoutes: [
        route('a.test', 'gw', 'False', 'True'),
        route('b.test', 'gw', 'False'),
        route('c.test', 'gw'),
        route('d.test', 'gone'),
        route('e.example', 'gw'),
      ],
    });
    expect(doubts(hosts)).toEqual([undefined, 'refused', 'no-status', 'no-gateway', 'no-listener']);
  });
});

describe('certificates', () => {
  const ownedBy = (kind, uid, more) => ({ ownerReferences: [{ kind, uid }], ...more });

  test('takes the one whose Secret is served, and no wildcard that has nothing to do with the host', () => {
    const { hosts } = setUp({
      ingresses: [
        ingress('a', ['a.z.test'], { tls: [{ hosts: ['a.z.test'], secretName: 'used' }] }),
        ingress('b', ['b.z.test'], { tls: [{ hosts: ['b.z.test'], secretName: 'bought' }] }),
        ingress('c', ['c.z.test'], { tls: [{ hosts: ['c.z.test'] }] }),
      ],
      certificates: [certificate('spare', ['a.z.test', '*.z.test']), certificate('used', ['other.test'])],
    });
    expect(byName(hosts, ({ certificate: it }) => it && `${it.name} ${it.coversHost}`)).toMatchObject({
      'a.z.test': 'used false',
      'b.z.test': undefined,
      'c.z.test': 'spare true',
    });
  });

  test('calls an issuer missing only where issuers can be listed', () => {
    const { hosts, states, set } = setUp({ certificates: [certificate('c', ['a.test'], { name: 'le' })] });
    expect(hosts[0].certificate.issuer.state).toBe('missing');
    states.issuers = { listed: false, gap: 'forbidden' };
    expect(set({})[0].certificate.issuer.state).toBe('unknown');
  });

  test('follows the newest request down to its unfinished Challenges', () => {
    const { hosts } = setUp({
      certificates: [certificate('c', ['a.test'])],
      requests: [
        object('old', {}, { conditions: [condition('Ready', 'False', 'Failed')] }, ownedBy('Certificate', 'c')),
        object('new', {}, {}, ownedBy('Certificate', 'c', made(200))),
      ],
      orders: [object('order', {}, { state: 'pending' }, ownedBy('CertificateRequest', 'new'))],
      challenges: ['valid', 'invalid'].map((state) => challenge(state, {}, { state }, ownedBy('Order', 'order'))),
    });
    expect(hosts[0].certificate.steps.map((it) => `${it.name} ${it.outcome}`)).toEqual([
      'new open',
      'order open',
      'invalid failed',
    ]);
  });
});
