import { describe, expect, test } from 'vitest';
import { at, challenge, condition, ingress, made, NOW, object, setUp } from '../../../test/inventory/hosts.ts';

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
