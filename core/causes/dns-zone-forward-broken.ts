import { distinct, groupBy } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import { type DnsProbe, dnsProbe, isUnresolved, type LookupProbe, server } from '../kinds/index.ts';
import type { Failure, Scene, Verdict } from '../readings/index.ts';
import { allHold, bad, good, impossible, isGood, isUnknown, judge, read } from '../readings/index.ts';
import { type Cause, clusterNameOnSamePath, otherNameOnSamePath } from '../reasoning/index.ts';
import { cite } from '../topology/corefile-outline.ts';
import { forwardedZones } from '../topology/corefile-routes.ts';
import { syntaxOf } from '../topology/corefile-syntax.ts';
import { serversForAnyAgent, serversOf } from '../topology/upstreams.ts';

const SERVERS_ASKED = 2;
const REPLICAS_ASKED = 4;

function namesOf({ probe, host }: Failure<LookupProbe>): string[] {
  if (probe.kind === 'dns') return probe.candidates ?? [probe.name];
  return distinct([host?.pod?.name, probe.kind === 'host' ? probe.host.name : probe.target.host]);
}

function judgeZone(scene: Scene, zone: string, failures: Failure<DnsProbe>[]): Verdict[] {
  const [first] = read.longestFirst(failures);
  if (!first) return [];
  const { probe } = first;
  // Where the outside name lies in this zone, it fails with it and is no control.
  const isOutsideName = isUnder(scene.settings.outsideName ?? '', zone);
  const other = read.control(scene, (isOutsideName ? clusterNameOnSamePath : otherNameOnSamePath)(scene, probe), first);
  const holds = allHold(bad(first), good(other));
  if (holds === 'no') return [];

  const syntax = syntaxOf(scene.inventory, probe.server);
  const forward = syntax && forwardedZones(syntax, probe.server.port).get(zone);
  const words = forward?.words.slice(2) ?? [];
  const targets = serversOf(scene, probe.server, words);
  const question = { purpose: 'zone', name: zone, type: probe.type } as const;
  const direct = serversForAnyAgent(scene, probe.server, words)
    .slice(0, SERVERS_ASKED)
    .map((target) => ({ target, reading: read.renewed(scene, dnsProbe(probe, target, question), first) }))
    .filter(({ reading }) => !isUnknown(reading));
  const atReplicas = read
    .queries(scene, 'zone', ({ name }) => name === zone)
    .slice(0, REPLICAS_ASKED)
    .map((each) => read.control(scene, each, first));
  const claims = read
    .lookupFailures(scene)
    .filter((each) => isUnresolved(each.fault) && read.replicasBehind(scene, each.probe).length > 0)
    .filter((each) => namesOf(each).some((name) => isUnder(name, zone)));

  return judge(allHold(holds, atReplicas.some(isUnknown) ? 'maybe' : 'yes'), claims, () => {
    const servers = list(targets.map(({ address }) => address)) || 'its server';
    const replicas = failures.map((each) => each.probe.server);
    const isPartial = atReplicas.some(isGood);
    const isSearched = claims.some((each) => each.probe.kind === 'dns' && each.probe.purpose === 'suffix');
    const works = direct.some(({ reading }) => isGood(reading));
    return {
      severity: isSearched || isOutsideName ? 'critical' : 'warning',
      subject: zone,
      names: [zone],
      nodes: isPartial ? distinct(replicas.map(({ node }) => node)).sort() : [],
      summary: `The Corefile forwards the zone ${zone} to ${servers}, which gives ${isPartial ? `DNS ${list(replicas.map(server))}` : 'cluster DNS'} no usable answer, so names under ${zone} fail.${isSearched ? ' Pods search that zone, so other lookups suffer too.' : ''}`,
      evidence: distinct([
        `a random name under ${zone}, at ${list(replicas.map(server))}: ${read.lineOf(failures)}`,
        `other names, same path: ${other.line()}`,
        ...direct.map(
          ({ target, reading }) => `${target.address}, asked directly by a pod on ${probe.node}: ${reading.line()}`,
        ),
        forward && `the Corefile forwards it on ${cite(forward)}`,
      ]),
      fix: works
        ? `${servers} answers other pods, so look for a NetworkPolicy or firewall rule that stops the DNS pods, and check that they have loaded this Corefile.`
        : `Check that ${servers} is still the right address for ${zone}, as a Service gets a new one when it is made anew. Then restore that server or the way to it, or correct the forward line.`,
    };
  });
}

export const dnsZoneForwardBroken: Cause = {
  code: 'dns-zone-forward-broken',
  after: ['pod-egress-blocked', 'dns-replica-stale'],
  diagnose(scene) {
    const failures = read.dnsFailures(scene, 'zone');
    // A server that holds only a part of the zone refuses other names, and is working as it should.
    const refused = failures.filter(({ fault }) => fault === 'dns-refused');
    const reason = 'Their servers refuse a random name. They may still answer for the names that exist.';
    const names = distinct(refused.map(({ probe }) => probe.name)).sort();
    const byZone = groupBy(
      failures.filter(({ fault }) => fault !== 'dns-refused'),
      ({ probe }) => probe.name,
    );
    return [
      ...[...byZone].flatMap(([zone, failed]) => judgeZone(scene, zone, failed)),
      ...impossible(refused, { check: 'forwarded zones', reason, names }),
    ];
  },
};
