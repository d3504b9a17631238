import { distinct } from '../basics/collections.ts';
import { isLinkLocal } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import { type DnsProbe, isNoReply } from '../kinds/index.ts';
import { allHold, bad, type Failure, type Holds, notGood, read, type Scene } from '../readings/index.ts';
import { type Cause, judgeNodes, otherNameOnSamePath, viaNameserver } from '../reasoning/index.ts';
import { isNodeDns } from '../reasoning/node-dns.ts';

/** With no replica and no precedent, a silent address on the node may also be a cache that waits for the replicas. */
function mayBeNodeDns({ topology, settings }: Scene, { probe, fault }: Failure<DnsProbe>): boolean {
  const isSilent = isLinkLocal(probe.server.address) && isNoReply(fault);
  return isSilent && topology.dns.replicas.length === 0 && settings.outsideName !== null;
}

function test(scene: Scene, failure: Failure<DnsProbe>): Holds {
  if (isNodeDns(scene, failure.probe)) return bad(failure);
  // Such a cache would still answer for outside names.
  return allHold(bad(failure), notGood(read.control(scene, otherNameOnSamePath(scene, failure.probe), failure)));
}

export const nodeDnsDown: Cause = {
  code: 'node-dns-down',
  after: ['overlay-broken'],
  diagnose: (scene) =>
    judgeNodes(scene, {
      suspects: read
        .dnsFailures(scene, 'cluster')
        .filter(({ probe }) => probe.server.role === 'nameserver' && probe.transport === 'udp')
        .filter(
          (failure) => read.isRepeated(failure) && (isNodeDns(scene, failure.probe) || mayBeNodeDns(scene, failure)),
        ),
      test: (failure) => ({ holds: test(scene, failure) }),
      claims: (nodes) => viaNameserver(scene, nodes),
      tell({ where, failures }) {
        const addresses = distinct(failures.map(({ probe }) => probe.server.address));
        const isSilent = failures.every(({ fault }) => isNoReply(fault));
        const isKnown = failures.every(({ probe }) => isNodeDns(scene, probe));
        return {
          severity: 'critical',
          names: addresses,
          summary: `Pods on ${where} ask a resolver on their own node (${list(addresses)}), which ${isSilent ? 'does not answer, so they cannot resolve names' : 'gives no usable answer for Service names'}.`,
          evidence: [
            `cluster names via ${list(addresses)}: ${read.lineOf(failures)}`,
            isKnown
              ? 'these nodes answer DNS themselves, and need no DNS Service or DNS pods'
              : 'outside names fail there too, and those need no DNS pods',
          ],
          fix: isSilent
            ? `Check that the resolver runs on ${where}, and that no NetworkPolicy or firewall drops port 53 to ${list(addresses)}. If the platform manages it, look at the platform's status, and replace a node that stays broken.`
            : `Check that the resolver on ${where} can read the cluster's Services, from the API server or from the platform's DNS zone. If the platform manages it, look at the platform's status.`,
        };
      },
    }),
};
