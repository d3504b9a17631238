// A finding's code can be right while its words send the reader to the wrong object.
import { expect, test } from 'vitest';
import { loadEvidence } from '../core/evidence/snapshot.ts';
import { diagnose } from '../core/findings/engine.ts';
import { readRecording } from './recordings.ts';

function told(name, edit = (_service) => {}) {
  const { evidence, expect: wanted } = readRecording(name);
  edit(evidence.inventory.services.find((service) => service.name === 'kube-dns'));
  const found = diagnose(loadEvidence(evidence)).conclusions.find(({ id }) => id === wanted[0].code);
  return [found.summary, ...found.evidence, found.fix].join('\n');
}

test.each([
  ['dns-service-recreated', /is now at 10.96.7.53[\s\S]*anew with clusterIP: 10.96.0.10/],
  ['dns-service-deleted', /no Service has that address[\s\S]*clusterIP: 10.96.0.10/],
  ['dns-target-port-mixed-up', /Set the targetPort of UDP port 53 in Service kube-system\/kube-dns/],
  ['upstream-moved', /moved to another resolver, restart the DNS pods/],
  ['node-cache-upstream-dead', /DNS cache \(169.254.20.10\) on every node[\s\S]*ConfigMap node-local-dns/],
])('%s gets its own fix', (name, advice) => {
  expect(told(name)).toMatch(advice);
});

test('ready pods behind a Service with no UDP port are not called unready', () => {
  const text = told('dns-target-port-mixed-up', (service) => {
    service.ports = service.ports.filter(({ protocol }) => protocol !== 'UDP');
  });
  expect(text).toContain('Add port 53 for UDP');
  expect(text).not.toContain('not ready');
});

test('a Service that has the address and has lost port 53 is named', () => {
  const text = told('dns-service-recreated', (service) => {
    service.clusterIps = ['10.96.0.10'];
    for (const port of service.ports) port.port = 5353;
  });
  expect(text).toContain('Service kube-system/kube-dns has that address, but no port 53');
});
