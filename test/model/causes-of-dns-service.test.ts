import { expect } from 'vitest';
import { DNS_SERVICE, DOMAIN } from './cluster.ts';
import { upstreamAnswers } from './faults.ts';
import { kubeletGives } from './faults-in-depth.ts';
import { all, forms } from './forms.ts';
import { slowTest } from './sample.ts';
import { play } from './scenario.ts';

/** The DNS Service is made anew at this address or, with none, is deleted. Pods keep their nameserver. */
const serviceAt = (address) => ({
  stage(cluster) {
    const move = (to) => {
      cluster.dnsAddresses.splice(0, 2, ...(to ? cluster.inFamilies(to) : []));
      if (to) cluster.setService('kube-system', 'kube-dns', cluster.clock.now(), to);
      else cluster.services.delete(`kube-dns.kube-system.svc.${DOMAIN}`);
      cluster.changed();
    };
    move(address);
    return () => move(DNS_SERVICE);
  },
});
const moved = serviceAt('10.96.7.53');
const OLD_ADDRESS = { nodes: [], names: [DNS_SERVICE] };

forms('dns-service-missing', 'critical', [
  ['made anew', moved, OLD_ADDRESS],
  ['deleted', serviceAt(), OLD_ADDRESS],
  ['made anew, on 40 nodes with ingress hosts', moved, OLD_ADDRESS, { nodes: 40, hosts: 4 }],
  ['deleted, on 40 nodes with ingress hosts', serviceAt(), OLD_ADDRESS, { nodes: 40, hosts: 4 }],
  ['made anew, in a dual-stack cluster', moved, OLD_ADDRESS, { families: ['IPv4', 'IPv6'] }],
  ['made anew, on one node', moved, OLD_ADDRESS, { nodes: 1, replicas: ['n1'] }],
]);

slowTest(
  'where the Service is older than all pods, the kubelets are named, and the cheap fix comes first',
  async () => {
    const faults = [kubeletGives({ nameserver: '10.96.0.99' }, ...all(3))];
    const report = await play({ nodes: 3, faults, expect: [{ code: 'kubelet-dns-mismatch', nodes: all(3) }] });
    expect(report.findings[0].fix).toMatch(/^If cluster DNS's Service used to be at 10.96.0.99/);
  },
);

const cachesCutOff = (...nodes) => ({
  cache: (node, name) => (nodes.includes(node) && !name.endsWith(DOMAIN) ? 'servfail' : undefined),
});

for (const nodes of [['n3'], all(3)]) {
  slowTest(`the caches on ${nodes} are blamed for their own upstream`, async () => {
    const expected = [{ code: 'dns-upstream-timeout', nodes }];
    const report = await play({ nodes: 3, nodeCache: 'in-front', faults: [cachesCutOff(...nodes)], expect: expected });
    expect(report.findings[0].summary).toMatch(/^The node's DNS cache/);
  });
}

slowTest('caches are not blamed for an upstream that is dead for all', async () => {
  const faults = [upstreamAnswers('silence')];
  const expected = [{ code: 'dns-upstream-timeout', nodes: [] }];
  const report = await play({ nodes: 3, nodeCache: 'in-front', faults, expect: expected });
  expect(report.findings[0].summary).toMatch(/^Cluster DNS/);
});

slowTest('where only the replicas fail at the resolver of their nodes, a restart comes first', async () => {
  const faults = [{ upstream: ({ role }) => (role === 'replica' ? 'silence' : undefined) }];
  const report = await play({ nodes: 3, faults, expect: [{ code: 'dns-upstream-timeout' }] });
  expect(report.findings[0].fix).toMatch(/^The node reaches this upstream.*restart the DNS pods/);
});
