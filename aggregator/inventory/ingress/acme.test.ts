import { describe, expect, test } from 'vitest';
import {
  byName,
  certificate,
  challenge,
  condition,
  ingress,
  issuer,
  made,
  object,
  setUp,
} from '../../../test/inventory/hosts.ts';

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
