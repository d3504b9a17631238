import { describe, expect, test } from 'vitest';
import { condition, made, object, setUp } from '../../../test/inventory/hosts.ts';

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
