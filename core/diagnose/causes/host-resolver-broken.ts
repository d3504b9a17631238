import { list } from '../../basics/words.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { isUnresolved } from '../../probes/fault.ts';
import type { DnsProbe } from '../../probes/probe.ts';
import { memberAt } from '../../topology/topology.ts';
import { judgeNodes, onceConfirmed } from '../by-node.ts';
import type { Cause } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { anyWorks, type Check, dnsFailures, type Failure, failuresOf, plannedDns, type View } from '../view.ts';
import { faults, tallyOf } from '../words.ts';

const PODS_ASKED = 2;
const HOSTS_HURRIED = 4;

function test(view: View, failure: Failure<DnsProbe>): { check: Check; fallsBack: boolean } {
  const { node, server, purpose, name, type } = failure.probe;
  const pods = plannedDns(view, 'outside')
    .toSorted((a, b) => a.failures - b.failures)
    .slice(0, PODS_ASKED);
  const others = (memberAt(view.topology, node, 'host')?.resolver?.nameservers ?? []).filter(
    (address) => address !== server.address,
  );
  const fallback = anyWorks(
    others.map((address) =>
      view.check(
        dnsProbe(failure.probe, { role: 'upstream', address, port: server.port }, { purpose, name, type }),
        failure,
      ),
    ),
  );
  const check = onceConfirmed(failure, anyWorks(pods.map(({ probe }) => view.check(probe, failure))));
  return { check: check === 'works' && fallback === 'unknown' ? fallback : check, fallsBack: fallback === 'works' };
}

/** In a large cluster a host's turn is slow to come, and its lookup of a node's name may fail long before. */
function hurryHosts(view: View): void {
  const unresolved = dnsFailures(view, 'node-name').filter(({ last }) => isUnresolved(last.fault));
  const failingSince = new Map(unresolved.map(({ probe, since }) => [probe.node, since]));
  if (failingSince.size === 0) return;
  const overdue = plannedDns(view, 'host-outside').filter(
    ({ probe, samples }) => (samples.at(-1)?.at ?? 0) < (failingSince.get(probe.node) ?? 0),
  );
  for (const { probe } of overdue.slice(0, HOSTS_HURRIED)) view.look(probe);
}

export const hostResolverBroken: Cause = {
  code: 'host-resolver-broken',
  holdRounds: 1,
  diagnose(view) {
    hurryHosts(view);
    return judgeNodes({
      suspects: dnsFailures(view, 'host-outside').filter(
        ({ last, series }) => isUnresolved(last.fault) && series.failures > 1,
      ),
      test: (failure) => test(view, failure),
      claims: (nodes) =>
        failuresOf(view, 'dns').filter(
          ({ probe, last }) => probe.network === 'host' && nodes.has(probe.node) && isUnresolved(last.fault),
        ),
      statement(nodes, proofs) {
        const failures = proofs.map(({ failure }) => failure);
        const where = describeNodes(view, nodes);
        const servers = list(failures.map(({ probe }) => probe.server.address));
        const fallsBack = proofs.every((proof) => proof.fallsBack);
        return {
          severity: fallsBack ? 'warning' : 'critical',
          summary: fallsBack
            ? `The first nameserver of ${where} (${servers}) fails, so the host's lookups wait for the next one, and image pulls are slow.`
            : `The host network of ${where} cannot resolve outside names, while pods can, so image pulls and host-network pods fail there.`,
          evidence: [
            `uncached outside names from the host via ${servers}: ${tallyOf(failures)} (${faults(failures)})`,
            'the same names resolve from pods',
          ],
          fix: `On ${where}, check the nameservers in the file that the kubelet's resolvConf names, any local resolver such as systemd-resolved, and the firewall for port 53.`,
        };
      },
    });
  },
};
