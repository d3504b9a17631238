import { describe, expect, test } from 'vitest';
import {
  byName,
  certificate,
  challenge,
  condition,
  ingress,
  made,
  object,
  setUp,
} from '../../../test/inventory/hosts.ts';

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
