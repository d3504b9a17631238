import { describe, expect, test } from 'vitest';
import { at, byName, condition, ingress, issuer, made, object, setUp } from '../../../test/inventory/hosts.ts';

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
