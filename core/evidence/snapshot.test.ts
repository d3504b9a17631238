import { expect, test } from 'vitest';
import { issuing } from '../ingress/links/test-observations.ts';
import { saveEvidence } from './snapshot.ts';
import { addSample } from './store.ts';

const COREFILE = `.:53 {
  # the password is hunter2
  route53 example.com.:Z1 {
    aws_access_key AKIA hunter2
  }
  etcd {
    credentials root hunter2
  }
  forward . 192.0.2.53 # hunter2
}`;

test('saved evidence holds no credential from a Corefile and no key of a challenge', () => {
  const host = { name: 'a.test', acme: issuing({ key: 'hunter2' }) };
  const saved = saveEvidence({
    inventory: { dnsPods: [{ name: 'dns', corefile: COREFILE }], hosts: [host] },
    agents: [],
    series: new Map([['id', { probe: { kind: 'host', host }, samples: [] }]]),
  });
  expect(JSON.stringify(saved)).not.toContain('hunter2');
  expect(saved.inventory.dnsPods[0].corefile).toContain('forward . 192.0.2.53');
  expect(host.acme.challenge.key).toBe('hunter2');
});

test('saved evidence stays that of one moment, however long it takes to send', () => {
  const agent = { lastHeardAt: 1 };
  const series = { probe: {}, samples: [], failures: 0 };
  const saved = saveEvidence({
    inventory: { dnsPods: [], hosts: [] },
    agents: [agent],
    series: new Map([['id', series]]),
  });
  agent.lastHeardAt = 2;
  addSample(series, { at: 2, fault: 'timeout' });
  expect(saved).toMatchObject({ agents: [{ lastHeardAt: 1 }], series: [{ samples: [], failures: 0 }] });
});
