import { distinct } from '../basics/collections.ts';
import { present, type Scene } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { named } from '../topology/corefile-routes.ts';
import { type Syntax, syntaxOf } from '../topology/corefile-syntax.ts';

interface Weakness {
  what: string;
  evidence: string;
  fix: string;
}

/** Pods that are starting or failing count too, so that a rollout or an outage is not taken for the set-up. */
function placement({ topology, inventory }: Scene): Weakness | undefined {
  const { replicas, service } = topology.dns;
  const [first] = replicas;
  if (!first?.node || inventory.nodes.filter(({ unsupported }) => !unsupported).length < 2) return undefined;
  const selector = Object.entries(service?.selector ?? {});
  const pods = inventory.dnsPods.filter(({ labels }) => selector.every(([key, value]) => labels[key] === value));
  const all = [...(service?.endpoints ?? []), ...pods.map(({ name, node }) => ({ pod: name, node }))];
  if (all.some(({ node }) => node !== first.node)) return undefined;
  if (replicas.length > 1)
    return {
      what: `all its replicas are on ${first.node}`,
      evidence: `${replicas.length} ready replicas, all on ${first.node}: losing that node stops all lookups`,
      fix: 'Spread the replicas over nodes, with topologySpreadConstraints or pod anti-affinity.',
    };
  if (all.some(({ pod }) => pod !== first.pod)) return undefined;
  return {
    what: 'it has one replica',
    evidence: `the only replica is ${first.pod ?? first.address} on ${first.node}: losing it stops all lookups`,
    fix: 'Run at least two replicas, on different nodes.',
  };
}

function lacksLameduck({ blocks }: Syntax): boolean {
  const health = blocks.flatMap((block) => named(block, 'health'));
  // An imported file may hold the health plugin.
  if (health.length === 0) return !blocks.some((block) => block.words[0] === 'import' || named(block, 'import')[0]);
  return !health.some((plugin) => named(plugin, 'lameduck')[0]);
}

function shutdown({ topology, inventory }: Scene): Weakness | undefined {
  const corefiles = distinct(topology.dns.replicas.map((replica) => syntaxOf(inventory, replica)));
  if (!corefiles.some(lacksLameduck)) return undefined;
  return {
    what: 'its Corefile has no lameduck',
    evidence: 'with no lameduck, a replica that is told to stop does so at once, while nodes still send it queries',
    fix: 'Give the health plugin in the Corefile the option "lameduck 5s".',
  };
}

export const dnsFragile: Cause = {
  code: 'dns-fragile',
  after: [],
  holdRounds: 3,
  diagnose(scene) {
    const weaknesses = distinct([placement(scene), shutdown(scene)]);
    if (weaknesses.length === 0) return [];
    return present([], {
      severity: 'info',
      summary: `Cluster DNS can fail during a restart or a drain, because ${weaknesses.map(({ what }) => what).join(' and ')}.`,
      evidence: weaknesses.map(({ evidence }) => evidence),
      fix: weaknesses.map(({ fix }) => fix).join(' '),
    });
  },
};
