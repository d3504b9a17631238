// The queries that causes set beside a failure, each differing from it in one way.
import type { Origin } from '../cluster/origin.ts';
import { type DnsProbe, type DnsServer, dnsProbe, type LookupProbe, type Transport } from '../kinds/index.ts';
import { type Failure, isBad, read, type Scene } from '../readings/index.ts';
import { outsideQuestion } from '../topology/questions.ts';

/** The cluster name, which every cluster DNS must answer, put to this server. */
export function clusterName(
  { topology: { dns } }: Scene,
  from: Origin | undefined,
  server: DnsServer | undefined,
  transport?: Transport,
): DnsProbe | undefined {
  return dns.question && from && server && dnsProbe(from, server, dns.question, transport);
}

/** The cluster name over UDP, from the probe's own agent to its own server. */
export const clusterNameOnSamePath = (scene: Scene, probe: LookupProbe): DnsProbe | undefined =>
  clusterName(scene, probe, probe.server);

/** Sets the cluster name beside each failure, and leaves out the paths on which it fails too. Those have another fault. */
export function whereClusterNameMayWork(scene: Scene, failures: Failure<DnsProbe>[]) {
  return failures
    .map((failure) => ({ failure, control: read.control(scene, clusterNameOnSamePath(scene, failure.probe), failure) }))
    .filter(({ control }) => !isBad(control));
}

/** An uncached outside name along the same path. In an air gap it is a cluster name. */
export function otherNameOnSamePath(scene: Scene, probe: LookupProbe): DnsProbe | undefined {
  const { outsideName } = scene.settings;
  if (outsideName === null) return clusterNameOnSamePath(scene, probe);
  return dnsProbe(probe, probe.server, outsideQuestion(outsideName));
}

/** The cluster name, put straight to a few replicas. Those on the asker's node come first. */
export function askingReplicas(scene: Scene, from: Origin, limit: number, transport?: Transport): DnsProbe[] {
  const nearFirst = scene.topology.dns.replicas.toSorted((a, b) => +(b.node === from.node) - +(a.node === from.node));
  return nearFirst.slice(0, limit).flatMap((replica) => clusterName(scene, from, replica, transport) ?? []);
}
