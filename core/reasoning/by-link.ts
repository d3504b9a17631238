// Makes a cause of a link: one finding for each ingress host whose chain breaks there first.
import { distinct } from '../basics/collections.ts';
import { count } from '../basics/words.ts';
import type { HostInfo } from '../cluster/host-info.ts';
import type { Statement } from '../cluster/statement.ts';
import { contextLines, objectsOf } from '../ingress/describe.ts';
import type { Break, Link } from '../ingress/link.ts';
import { isBad, isUnknown, pending, present, read, type Scene, type Verdict } from '../readings/index.ts';
import type { Cause } from './cause.ts';

// However many hosts fail in one way, the node is asked about this many.
const HOSTS_FOLLOWED_UP = 10;

export function hostStatement(host: HostInfo, { summary, evidence, fix, cachedForMs }: Break): Statement {
  return {
    severity: 'warning',
    subject: host.name,
    names: [host.name],
    tenant: { namespace: host.namespace || undefined, objects: objectsOf(host) },
    summary,
    evidence: [...evidence, ...contextLines(host)],
    fix,
    cachedForMs,
  };
}

function breaks(scene: Scene, code: string): Verdict[] {
  return read.brokenAt(scene, code).flatMap((link, index) => {
    const { failure, broken } = link;
    const node = read.fromNode(scene, failure.probe, index < HOSTS_FOLLOWED_UP ? broken.askNode : undefined);
    if (!isBad(link) || isUnknown(node)) return pending([failure]);
    const evidence = distinct([...broken.evidence, node.state === 'untestable' ? undefined : node.line()]);
    return present([failure], hostStatement(failure.probe.host, { ...broken, evidence }));
  });
}

/** A remark often holds for all of a controller's hosts, so they share one finding. */
function remarks(scene: Scene, code: string): Verdict[] {
  const remarked = read.remarksAt(scene, code);
  const [first] = remarked;
  if (!first) return [];
  const statement = hostStatement(first.host, first.broken);
  const more = remarked.length > 1 ? ` The same goes for ${count(remarked.length - 1, 'more host')}.` : '';
  return present([], {
    ...statement,
    severity: 'info',
    subject: 'harmless',
    names: remarked.map(({ host }) => host.name).sort(),
    tenant: remarked.every(({ host }) => host.namespace === first.host.namespace) ? statement.tenant : {},
    summary: statement.summary + more,
  });
}

export function causeOfLink({ code }: Link): Cause {
  return {
    code,
    after: ['dns-upstream-inconsistent', 'search-domain-stalls', 'search-domain-wildcard'],
    // A host has had its grace period by now.
    holdRounds: 0,
    diagnose: (scene) => [...breaks(scene, code), ...remarks(scene, code)],
  };
}
