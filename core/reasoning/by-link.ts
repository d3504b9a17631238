// Makes a cause of a link: one finding for each ingress host whose chain breaks there first, or one for many that share the fault.
import { distinct, groupBy } from '../basics/collections.ts';
import { hash } from '../basics/hash.ts';
import { count, list } from '../basics/words.ts';
import { annotatedMutes, type HostInfo, isJudgedByObjects } from '../cluster/host-info.ts';
import type { Statement } from '../cluster/statement.ts';
import { contextLines, objectsOf } from '../ingress/describe.ts';
import type { Break, Link } from '../ingress/link.ts';
import {
  excused,
  isBad,
  isGood,
  isUnknown,
  pending,
  present,
  read,
  type Scene,
  type Verdict,
} from '../readings/index.ts';
import type { Cause } from './cause.ts';

// However many hosts fail in one way, the node is asked about this many.
const HOSTS_FOLLOWED_UP = 10;
const HOSTS_WITH_OBJECTS = 10;

export function hostStatement(host: HostInfo, { summary, evidence, fix, commands, cachedForMs }: Break): Statement {
  return {
    severity: 'warning',
    subject: host.name,
    names: [host.name],
    tenant: { namespace: host.namespace || undefined, objects: objectsOf(host), mute: annotatedMutes(host)[0] },
    summary,
    evidence: [...evidence, ...contextLines(host)],
    fix,
    commands,
    cachedForMs,
  };
}

/** Undefined until the host's node has said what it sees. */
function statementOn(scene: Scene, { failure, broken }: read.BrokenLink, asksNode: boolean): Statement | undefined {
  const node = read.fromNode(scene, failure.probe, asksNode ? broken.askNode : undefined);
  if (isUnknown(node)) return undefined;
  const evidence = distinct([...broken.evidence, node.state === 'untestable' ? undefined : node.line()]);
  return hostStatement(failure.probe.host, { ...broken, evidence });
}

const claimsOf = (links: read.BrokenLink[]): read.BrokenLink['heldUp'] =>
  links.flatMap(({ failure, heldUp }) => [failure, ...heldUp]);

function sharedBreak(scene: Scene, crowd: read.Crowd): Verdict[] {
  const { links, unprobed, sharedPart } = crowd;
  const failures = claimsOf(links);
  const hosts = links.map(({ failure }) => failure.probe.host);
  const names = hosts.map(({ name }) => name).sort();
  if (isGood(crowd)) {
    const reason = 'They shared a fault with hosts that work again, and have not been probed since.';
    return excused(failures, { check: 'ingress hosts', reason, names });
  }
  const [first] = links;
  const example = first && statementOn(scene, first, true);
  if (!example || !isBad(crowd)) return pending(failures);
  const namespaces = distinct(hosts.map(({ namespace }) => namespace));
  const mutes = hosts.map((host) => annotatedMutes(host)[0]);
  const more =
    unprobed > 0 ? ` ${count(unprobed, 'more host')} under the same domain may fail too, and will be probed next.` : '';
  return present(failures, {
    severity: 'warning',
    subject: `shared-${hash(sharedPart).toString(16)}`,
    names,
    tenant: {
      namespace: (namespaces.length === 1 && namespaces[0]) || undefined,
      objects: hosts.slice(0, HOSTS_WITH_OBJECTS).flatMap(objectsOf),
      mute: mutes.includes(undefined) ? undefined : mutes[0],
    },
    summary: `${count(hosts.length, 'ingress host')} fail in the same way. ${example.summary}${more}`,
    evidence: [
      `of these hosts, ${crowd.line()}; the lines below are about ${first.failure.probe.host.name}`,
      ...example.evidence,
    ],
    fix: first.broken.fixForMany ?? `They probably share one cause, so start with one of them. ${example.fix}`,
    commands: example.commands,
    cachedForMs: example.cachedForMs,
  });
}

/** One host, or the few that one object breaks. A host that is served speaks for those that are only in a Certificate. */
function oneFault(scene: Scene, links: read.BrokenLink[], asksNode: boolean): Verdict[] {
  const hostOf = ({ failure }: read.BrokenLink): HostInfo => failure.probe.host;
  const rank = (link: read.BrokenLink): string => `${+isJudgedByObjects(hostOf(link))} ${hostOf(link).name}`;
  const [first, ...rest] = links.toSorted((a, b) => (rank(a) < rank(b) ? -1 : 1));
  const statement = first && statementOn(scene, first, asksNode);
  if (!statement || !links.some(isBad)) return pending(claimsOf(links));
  const others = rest.map(hostOf);
  const waiting = links.flatMap(({ heldUp }) => heldUp.map(({ probe }) => probe.host.name)).sort();
  return present(claimsOf(links), {
    ...statement,
    names: links.map((link) => hostOf(link).name).sort(),
    summary:
      statement.summary + (others.length > 0 ? ` The same goes for ${list(others.map(({ name }) => name))}.` : ''),
    evidence: [
      ...statement.evidence,
      ...(waiting.length > 0 ? [`it holds up the certificate of ${list(waiting)} too`] : []),
    ],
  });
}

function breaks(scene: Scene, code: string): Verdict[] {
  const { crowds, alone } = read.crowdsAt(scene, code);
  const faults = groupBy(alone, ({ broken, failure }) => broken.sameFault ?? failure.probe.id);
  const own = [...faults.values()].flatMap((links, index) => oneFault(scene, links, index < HOSTS_FOLLOWED_UP));
  return [...crowds.flatMap((crowd) => sharedBreak(scene, crowd)), ...own];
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
