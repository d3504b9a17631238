import { list } from '../basics/words.ts';
import { type DnsProbe, dnsProbe, isUnresolved } from '../kinds/index.ts';
import type { Failure, Holds, Scene } from '../readings/index.ts';
import { allHold, anyOf, bad, good, isGood, isUnknown, read } from '../readings/index.ts';
import { type Cause, judgeNodes } from '../reasoning/index.ts';
import { memberAt } from '../topology/topology.ts';

const PODS_ASKED = 2;
const HOSTS_HURRIED = 4;

function test(scene: Scene, failure: Failure<DnsProbe>): { holds: Holds; fallsBack: boolean } {
  const { node, server, purpose, name, type } = failure.probe;
  const anyWorks = (probes: DnsProbe[]) => anyOf(probes.map((probe) => read.control(scene, probe, failure)));
  const nameservers = memberAt(scene.topology, node, 'host')?.resolver?.nameservers ?? [];
  const via = (address: string): DnsProbe =>
    dnsProbe(failure.probe, { role: 'upstream', address, port: server.port }, { purpose, name, type });
  const next = anyWorks(nameservers.filter((address) => address !== server.address).map(via));
  const pods = anyWorks(read.soundest(scene, 'outside', PODS_ASKED));
  // The severity depends on the node's next nameserver, so the verdict waits for it.
  return { holds: allHold(bad(failure), good(pods), isUnknown(next) ? 'maybe' : 'yes'), fallsBack: isGood(next) };
}

export const hostResolverBroken: Cause = {
  code: 'host-resolver-broken',
  after: ['conntrack-full', 'host-to-service-broken', 'dns-upstream-timeout'],
  diagnose(scene) {
    const unresolved = read
      .failuresOf(scene, 'dns')
      .filter(({ probe, fault }) => probe.network === 'host' && isUnresolved(fault));
    // In a large cluster a node's turn is slow to come, and its lookup of another node's name may fail long before.
    const ofNodeNames = unresolved.filter(({ probe }) => probe.purpose === 'node-name');
    read.hurry(scene, 'host-outside', ofNodeNames, HOSTS_HURRIED);
    return judgeNodes(scene, {
      suspects: unresolved.filter((failure) => failure.probe.purpose === 'host-outside' && read.isRepeated(failure)),
      test: (failure) => test(scene, failure),
      claims: (nodes) => unresolved.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, failures, proofs }) {
        const servers = list(failures.map(({ probe }) => probe.server.address));
        const fallsBack = proofs.every((proof) => proof.fallsBack);
        return {
          severity: fallsBack ? 'warning' : 'critical',
          summary: fallsBack
            ? `The first nameserver of ${where} (${servers}) fails, so the host's lookups wait for the next one, and image pulls are slow.`
            : `The host network of ${where} cannot resolve outside names, while pods can, so image pulls and host-network pods fail there.`,
          evidence: [
            `uncached outside names from the host via ${servers}: ${read.lineOf(failures)}`,
            'the same names resolve from pods',
          ],
          fix: `On ${where}, check the nameservers in the file that the kubelet's resolvConf names, any local resolver such as systemd-resolved, and the firewall for port 53. If that file no longer lists ${servers}, only whydns's host agent is out of date: delete its pod.`,
        };
      },
    });
  },
};
