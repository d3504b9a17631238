// What is asked of each replica to see whether its Corefile works: its own zone, its reloads, and where it forwards.
import { isUnder } from '../basics/names.ts';
import { dnsProbe } from '../kinds/dns.ts';
import { reloadProbe } from '../kinds/reload.ts';
import type { Group } from '../probes/groups.ts';
import type { DnsProbe, DnsServer, Probe, Question, Transport } from '../probes/probe.ts';
import { blockFor, forwardedZones, forwardFor, metricsPort, named } from '../topology/corefile-routes.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';
import { absentQuestion, takesRandomLabel } from '../topology/questions.ts';
import { memberAt } from '../topology/topology.ts';
import { directUpstreams } from '../topology/upstreams.ts';
import { BUDGET, type Context, every, isLarge, roundsWithin, watchersOf, within } from './context.ts';

const RELOAD_EVERY_ROUNDS = 2;
/** In a small cluster and in a large one. */
const ABSENT_EVERY_ROUNDS = [2, 6] as const;
// CoreDNS keeps an idle connection to its upstream for 10 s, and only a new one shows a new firewall rule.
const TCP_EVERY_ROUNDS = 3;
const MAX_ZONES = 64;
// Replicas are added to the probes of the zones while they fit. This many take eight rounds.
const ZONE_PROBES = 32;

function ask(context: Context, replica: DnsServer, question: Question, transport?: Transport): DnsProbe[] {
  const [asker] = watchersOf(replica, context);
  return asker ? [dnsProbe(asker, replica, question, transport)] : [];
}

/** The host agent asks, because no NetworkPolicy keeps a node from its own pods. */
function reloadProbes({ inventory, topology }: Context, replica: DnsServer): Probe[] {
  const syntax = syntaxOf(inventory, replica);
  const port = syntax && metricsPort(syntax);
  const asker = memberAt(topology, replica.node, 'host');
  return port && asker && (asker.state?.facts.probeLevel ?? 0) >= 2 ? [reloadProbe(asker, replica, port)] : [];
}

/** CoreDNS forwards a query over the transport by which it came, unless it is told to prefer UDP. */
function tcpProbes(context: Context, replica: DnsServer, name: string): Probe[] {
  const question: Question = { purpose: 'outside-tcp', name, type: 'A' };
  const syntax = syntaxOf(context.inventory, replica);
  const block = syntax && blockFor(syntax, replica.port, name);
  const forward = block && forwardFor(block, name);
  if (!forward || !named(forward, 'prefer_udp')[0]) return ask(context, replica, question, 'tcp');
  const direct = directUpstreams(context, replica);
  return direct?.servers.slice(0, 1).map((upstream) => dnsProbe(direct.asker, upstream, question, 'tcp')) ?? [];
}

function zoneProbes(context: Context): Probe[] {
  const { domain = '' } = context.topology.dns;
  const probes: Probe[] = [];
  for (const replica of context.replicas) {
    const syntax = syntaxOf(context.inventory, replica);
    const zones = [...(syntax ? forwardedZones(syntax, replica.port).keys() : [])]
      .filter((zone) => takesRandomLabel(zone) && !isUnder(zone, domain))
      .slice(0, MAX_ZONES);
    if (probes.length > 0 && probes.length + zones.length > ZONE_PROBES) break;
    probes.push(...zones.flatMap((name) => ask(context, replica, { purpose: 'zone', name, type: 'A' })));
  }
  return probes;
}

export function planCorefile(context: Context): Group[] {
  const { replicas, settings, topology } = context;
  const { domain } = topology.dns;
  const { outsideName } = settings;
  const reloads = replicas.flatMap((replica) => reloadProbes(context, replica));
  const absent = domain ? replicas.flatMap((replica) => ask(context, replica, absentQuestion(domain))) : [];
  const overTcp = outsideName === null ? [] : replicas.flatMap((replica) => tcpProbes(context, replica, outsideName));
  const unique = [...new Map(overTcp.map((probe) => [probe.id, probe])).values()];
  return [
    every(RELOAD_EVERY_ROUNDS, reloads, settings),
    every(ABSENT_EVERY_ROUNDS[isLarge(context) ? 1 : 0], absent, settings),
    every(Math.max(TCP_EVERY_ROUNDS, roundsWithin(BUDGET.outsideOverTcp, unique.length)), unique, settings),
    within(BUDGET.zones, zoneProbes(context), settings),
  ];
}
