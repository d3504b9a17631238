import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { isUnresolved } from '../../probes/fault.ts';
import { type Cause, pending, present } from '../cause.ts';
import { type NodeName, nameNotFound, nodeNames, reachedAllTheSame } from '../node-names.ts';

const QUOTED = 3;

const hasNoRecord = ({ addresses, lookup }: NodeName): boolean =>
  addresses?.length === 0 || (lookup?.confirmed === true && isUnresolved(lookup.last.fault));

function hostsView({ probe, addresses }: NodeName): string | undefined {
  if (!probe || !addresses) return undefined;
  return addresses.length === 0
    ? `host ${probe.node} finds no address for ${list(probe.candidates ?? [])}`
    : `host ${probe.node} resolves ${probe.name} to ${list(addresses)}, so it is the API server's own resolver that lacks it`;
}

export const nodeNameUnresolvable: Cause = {
  code: 'node-name-unresolvable',
  holdRounds: 1,
  diagnose(view) {
    const all = nodeNames(view);
    const failing = all.filter(({ dial }) => nameNotFound(dial) !== undefined);
    if (failing.length > 0) {
      for (const { probe } of failing.slice(0, QUOTED)) if (probe) view.look(probe);
      const claims = distinct(failing.flatMap(({ dial, lookup }) => [dial, lookup]));
      const confirmed = failing.filter(({ dial }) => dial?.confirmed);
      if (confirmed.length === 0) return [pending(claims)];
      const nodes = confirmed.map(({ node }) => node.name).sort();
      return [
        present(claims, {
          severity: 'critical',
          nodes,
          names: distinct(confirmed.map(({ dial }) => nameNotFound(dial))),
          summary: `The API server dials kubelets by name and cannot resolve ${list(nodes)}, so logs, exec and port-forward fail for pods there.`,
          evidence: distinct(
            confirmed
              .slice(0, QUOTED)
              .flatMap((each) => [`reading a pod's log: ${each.dial?.last.detail}`, hostsView(each)]),
          ),
          fix: "Add records for these nodes where the API server's host resolves names, or start the API server with --kubelet-preferred-address-types=InternalIP,Hostname.",
        }),
      ];
    }

    // Without an upstream the lookup is never answered, which is as harmless as no record.
    const unused = reachedAllTheSame(
      view,
      all.filter((each) => hasNoRecord(each) && (!each.lookup || view.settings.outsideName === null)),
    );
    if (unused.length === 0) return [];
    const nodes = unused.map(({ node }) => node.name).sort();
    return [
      present(distinct(unused.map(({ lookup }) => lookup)), {
        severity: 'info',
        subject: 'unused',
        nodes,
        summary: `The names of ${list(nodes)} do not resolve on other hosts. The API server reaches those kubelets all the same.`,
        evidence: distinct([...unused.slice(0, QUOTED).map(hostsView), "reading a pod's log on those nodes works"]),
        fix: 'Nothing to do, unless something else dials nodes by name, as metrics-server may.',
      }),
    ];
  },
};
