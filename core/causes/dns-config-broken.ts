import { distinct, greatest } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { duration, list } from '../basics/words.ts';
import { type DnsProbe, type DnsServer, isNoReply, isUnresolved, leavesCluster, server } from '../kinds/index.ts';
import type { Failure, Scene, Verdict } from '../readings/index.ts';
import { anyOf, bad, isBad, judge, notGood, pending, read } from '../readings/index.ts';
import { judgeLoading } from '../reasoning/corefile-load.ts';
import { askingReplicas, type Cause } from '../reasoning/index.ts';
import { whyDomainIsMeant } from '../reasoning/wrong-domain.ts';
import { clusterNameFlaw, listenFlaw, meddlers, outsideNameFlaw, RELOAD_MS } from '../topology/corefile-flaws.ts';
import { type Syntax, syntaxOf } from '../topology/corefile-syntax.ts';

const REPLICAS_ASKED = 4;
const PATHS_QUOTED = 8;

type Failed = Failure<DnsProbe>;

function atReplicas(scene: Scene, purpose: 'cluster' | 'outside'): Failed[] {
  const failures = read.dnsFailures(scene, purpose);
  return read.longestFirst(
    failures.filter(({ probe }) => probe.server.role === 'replica' && probe.transport === 'udp'),
  );
}

/** Looks at each Corefile once, however many failures there are. */
function flawFinder(scene: Scene, find: (syntax: Syntax, probe: DnsProbe) => string | undefined) {
  const found = new Map<Syntax, string | undefined>();
  return ({ probe }: Failed): string | undefined => {
    const syntax = syntaxOf(scene.inventory, probe.server);
    if (syntax && !found.has(syntax)) found.set(syntax, find(syntax, probe));
    return syntax && found.get(syntax);
  };
}

function behind(scene: Scene, failures: Failed[]) {
  const addresses = new Set(failures.map(({ probe }) => probe.server.address));
  const pods = new Set(failures.flatMap(({ probe }) => probe.server.pod ?? []));
  // A replica is the same one under the address of its other family.
  const isAffected = ({ address, pod = '' }: DnsServer): boolean => addresses.has(address) || pods.has(pod);
  return read.lookupFailures(scene).filter(({ probe }) => read.replicasBehind(scene, probe).some(isAffected));
}

/** What the ConfigMap holds: the mistake, lines that may be it, nothing wrong, or nothing that can be read. */
type Shown = 'flaw' | 'suspects' | 'nothing' | 'unread';

function fixFor(scene: Scene, shown: Shown, ageMs: number | undefined): string {
  const { namespace } = scene.topology.dns.service ?? {};
  // The last edit may be the repair, and undoing it would bring the fault back.
  if (shown === 'nothing' && ageMs !== undefined && ageMs < RELOAD_MS)
    return 'If the last edit was the repair, wait: with the reload plugin, the replicas load it within two minutes. Otherwise check that edit, and any files that the Corefile imports.';
  if (shown === 'nothing')
    return `Check any files that the Corefile imports, and look in the replicas' log in ${namespace} for a failed reload. If neither shows a mistake, restart one replica and see whether it answers before you restart the rest.`;
  return `Correct ${shown === 'flaw' ? 'that' : 'the Corefile'} in the DNS pods' ConfigMap in ${namespace}, or undo the last edit. With the reload plugin, the replicas load it within two minutes.${shown === 'flaw' ? ' Replacing them first would not help.' : ''}`;
}

interface Diagnosis {
  what: string;
  flaw: string | undefined;
  shown: Shown;
}

function tell(scene: Scene, failures: Failed[], { what, flaw, shown }: Diagnosis, more: (string | undefined)[]) {
  const { dnsPods } = scene.inventory;
  const changedAt = greatest(dnsPods.map(({ corefileChangedAt = 0 }) => corefileChangedAt));
  const ageMs = changedAt > 0 ? Math.max(0, read.msSince(scene, changedAt)) : undefined;
  const quoted = failures.slice(0, PATHS_QUOTED);
  return {
    severity: 'critical' as const,
    summary: `Cluster DNS's Corefile breaks ${what}${flaw ? `: ${flaw}` : ''}.`,
    evidence: distinct([
      `${quoted[0]?.probe.name} at ${list(failures.map(({ probe }) => server(probe.server)))}: ${read.lineOf(quoted)}`,
      ...more,
      ageMs === undefined ? undefined : `the Corefile was last changed ${duration(ageMs)} ago`,
    ]),
    fix: fixFor(scene, shown, ageMs),
  };
}

function judgeClusterNames(scene: Scene): Verdict[] {
  const { domain = '', servedDomains } = scene.topology.dns;
  const failing = atReplicas(scene, 'cluster');
  if (failing.length === 0) return [];
  const isUnserved = servedDomains.length > 0 && !servedDomains.includes(domain);
  const whyMeant = whyDomainIsMeant(scene);
  if (isUnserved && !whyMeant) return [];

  const deafBy = flawFinder(scene, (syntax, probe) => listenFlaw(syntax, probe.server));
  const wrongBy = flawFinder(scene, (syntax, probe) => clusterNameFlaw(syntax, probe.server, probe, domain));
  const flawOf = (failure: Failed): string | undefined => (isNoReply(failure.fault) ? deafBy : wrongBy)(failure);
  // A replica that lacks the API says SERVFAIL. Only its configuration makes it deny or refuse this name.
  const failures = failing.filter((each) => flawOf(each) || (!isNoReply(each.fault) && each.fault !== 'servfail'));
  const [first] = failures;
  if (!first) return [];
  const syntax = syntaxOf(scene.inventory, first.probe.server);
  if (!syntax && !whyMeant && first.fault === 'nxdomain') return [];

  // Replicas load a new Corefile up to a minute apart, so one is enough where the Corefile shows the reason.
  const flaw = flawOf(first);
  const others = flaw ? [] : askingReplicas(scene, first.probe, REPLICAS_ASKED);
  const anyWorks = anyOf(others.map((probe) => read.control(scene, probe, first)));
  const lines = syntax && !flaw ? meddlers(syntax, first.probe.server, first.probe) : [];
  const holds = syntax || !isBad(first) ? bad(first) : notGood(anyWorks);
  const claims = behind(scene, failures).filter(({ probe, fault, answer, host }) => {
    const asked = probe.kind === 'dns' ? probe.name : (host?.pod?.name ?? '');
    return isNoReply(first.fault) || isUnder(asked, domain) || (fault === first.fault && (answer || host));
  });
  const what = isNoReply(first.fault) ? 'all lookups' : 'the lookup of Service names';
  const shown = flaw ? 'flaw' : lines[0] ? 'suspects' : syntax ? 'nothing' : 'unread';
  return judge(holds, claims, () =>
    tell(scene, failures, { what, flaw, shown }, [
      isUnserved ? whyMeant : undefined,
      isBad(anyWorks) ? 'every replica that was asked fails' : undefined,
      lines[0] && `these can change the answer: ${list(lines)}`,
      shown === 'nothing'
        ? 'the ConfigMap shows no reason, so these replicas may still run an earlier Corefile'
        : undefined,
    ]),
  );
}

function outsideBehind(scene: Scene, failures: Failed[]): Failure[] {
  return behind(scene, failures).filter(
    ({ probe, fault }) => isUnresolved(fault) && (probe.kind !== 'dns' || leavesCluster(probe)),
  );
}

/** The latest edit may be the repair. Until the replica has had time to load it, its upstream must not take the blame. */
function mayAwaitRepair(scene: Scene, { probe, fault, since }: Failed): boolean {
  const pod = scene.inventory.dnsPods.find(({ name }) => name === probe.server.pod);
  const editedAt = pod?.corefileChangedAt ?? 0;
  const isRecent = read.msSince(scene, editedAt) < RELOAD_MS;
  return pod !== undefined && isRecent && !isNoReply(fault) && Math.max(since, pod.createdAt) < editedAt;
}

function judgeOutsideNames(scene: Scene): Verdict[] {
  const flawOf = flawFinder(scene, (syntax, probe) => outsideNameFlaw(syntax, probe.server, probe));
  const failing = atReplicas(scene, 'outside');
  const failures = failing.filter((each) => !isNoReply(each.fault) && flawOf(each));
  const [first] = failures;
  if (!first) {
    const lagging = failing.filter((each) => mayAwaitRepair(scene, each));
    return lagging.length > 0 ? pending(outsideBehind(scene, lagging)) : [];
  }
  return judge(bad(first), outsideBehind(scene, failures), () => {
    const told = tell(scene, failures, { what: 'the lookup of outside names', flaw: flawOf(first), shown: 'flaw' }, []);
    return {
      ...told,
      fix: `${told.fix} If this cluster has no upstream by design, set airGap: true in whydns's config.`,
    };
  });
}

export const dnsConfigBroken: Cause = {
  code: 'dns-config-broken',
  after: ['overlay-broken', 'mtu-blackhole', 'dns-no-endpoints', 'dns-overloaded'],
  diagnose(scene) {
    const all = [...judgeClusterNames(scene), ...judgeOutsideNames(scene), ...judgeLoading(scene)];
    const found = all.filter((verdict) => verdict.state === 'present');
    // It is one Corefile, so the gravest effect stands for all.
    const claims = distinct(found.flatMap((verdict) => verdict.claims));
    return [
      ...found.slice(0, 1).map((verdict) => ({ ...verdict, claims })),
      ...all.filter(({ state }) => state !== 'present'),
    ];
  },
};
