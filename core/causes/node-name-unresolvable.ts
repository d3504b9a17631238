import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { isUnresolved } from '../kinds/index.ts';
import { excused, isBad, pending, present, read, type Verdict } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';

const QUOTED = 3;

const hasNoRecord = ({ addresses, lookup }: read.NodeName): boolean =>
  addresses?.length === 0 || (lookup?.state === 'bad' && isUnresolved(lookup.fault));

function hostsView({ probe, addresses }: read.NodeName): string | undefined {
  if (!probe || !addresses) return undefined;
  return addresses.length === 0
    ? `host ${probe.node} finds no address for ${list(probe.candidates ?? [])}`
    : `host ${probe.node} resolves ${probe.name} to ${list(addresses)}, so it is the API server's own resolver that lacks it`;
}

const linesOf = (name: read.NodeName) => [`reading a pod's log: ${name.dial?.detail}`, hostsView(name)];

function tellUnused(unused: read.NodeName[]): Verdict[] {
  if (unused.length === 0) return [];
  const nodes = unused.map(({ node }) => node.name).sort();
  return present(distinct(unused.map(({ lookup }) => lookup)), {
    severity: 'info',
    subject: 'unused',
    nodes,
    summary: `The names of ${list(nodes)} do not resolve on other hosts. The API server reaches those kubelets all the same.`,
    evidence: distinct([...unused.slice(0, QUOTED).map(hostsView), "reading a pod's log on those nodes works"]),
    fix: 'Nothing to do, unless something else dials nodes by name, as metrics-server may.',
  });
}

export const nodeNameUnresolvable: Cause = {
  code: 'node-name-unresolvable',
  after: ['search-domain-stalls', 'node-name-wrong-address'],
  diagnose(scene) {
    const all = read.nodeNames(scene);
    const failing = all.filter(({ dial }) => read.nameNotFound(dial) !== undefined);
    if (failing.length > 0) {
      const claims = distinct(failing.flatMap(({ dial, lookup }) => [dial, lookup]));
      const confirmed = failing.filter(({ dial }) => dial && isBad(dial));
      if (confirmed.length === 0) return pending(claims);
      const nodes = confirmed.map(({ node }) => node.name).sort();
      return present(claims, {
        severity: 'critical',
        nodes,
        names: distinct(confirmed.map(({ dial }) => read.nameNotFound(dial))),
        summary: `The API server dials kubelets by name and cannot resolve ${list(nodes)}, so logs, exec and port-forward fail for pods there.`,
        evidence: distinct(confirmed.slice(0, QUOTED).flatMap(linesOf)),
        fix: "Add records for these nodes where the API server's host resolves names, or start the API server with --kubelet-preferred-address-types=InternalIP,Hostname.",
      });
    }

    // Without an upstream the lookup is never answered, which is as harmless as no record.
    const missing = all.filter((each) => hasNoRecord(each) && (!each.lookup || scene.settings.outsideName === null));
    const unused = read.reachedAllTheSame(scene, missing);
    // In a large cluster the calls to kubelets take turns, and a name matters only if its call fails.
    const reached = new Set(unused);
    const waiting = excused(
      distinct(missing.map((each) => (each.dial || reached.has(each) ? undefined : each.lookup))),
    );
    return [...waiting, ...tellUnused(unused)];
  },
};
