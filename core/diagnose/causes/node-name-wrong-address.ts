import { addTo, distinct, memoized } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import type { Topology } from '../../topology/topology.ts';
import { ownsAddress } from '../../topology/topology.ts';
import { type Cause, pending, present, type Verdict } from '../cause.ts';
import { addressDialled, type NodeName, nameNotFound, nodeNames, reachedAllTheSame } from '../node-names.ts';

const QUOTED = 3;
const FIX =
  "Correct the record or hosts-file entry, or the Node's own address (the kubelet's --node-ip), so that each node has an address of its own and its name leads there.";

const addressesOf = memoized((nodes: Topology['nodes']) => {
  const owners = new Map<string, string[]>();
  for (const { name, addresses } of nodes.values()) {
    // Nodes behind one NAT rightly share an ExternalIP.
    for (const { type, address } of addresses) if (type === 'InternalIP') addTo(owners, address, name);
  }
  return { owners, sharers: [...owners.values()].filter((names) => names.length > 1).flat() };
});

function flawOf({ node, probe, addresses = [], dial }: NodeName, owners: Map<string, string[]>): string | undefined {
  const own = list(node.addresses.filter(({ type }) => type.endsWith('IP')).map(({ address }) => address));
  const whose = (address: string): string =>
    owners.has(address) ? `${address} (${list(owners.get(address) ?? [])})` : address;
  const dialled = addressDialled(dial);
  if (dialled && !ownsAddress(node, dialled))
    return `the API server dials ${node.name} at ${whose(dialled)}; the Node has ${own}`;
  const foreign = addresses.filter((address) => !ownsAddress(node, address));
  if (foreign.length > 0 && !dialled)
    return `${probe?.name} resolves to ${list(foreign.map(whose))}; the Node has ${own}`;
  const shared = node.addresses.find(({ address }) => (owners.get(address)?.length ?? 0) > 1)?.address;
  return shared && `${list(owners.get(shared) ?? [])} share the address ${shared}`;
}

export const nodeNameWrongAddress: Cause = {
  code: 'node-name-wrong-address',
  holdRounds: 1,
  diagnose(view) {
    const { owners, sharers } = addressesOf(view.topology.nodes);
    const all = nodeNames(view, sharers).filter(({ dial }) => nameNotFound(dial) === undefined);
    for (const { probe, dial } of all) if (probe && dial) view.look(probe);
    const flawed = all.flatMap((each) => {
      const flaw = flawOf(each, owners);
      return flaw ? [{ ...each, flaw }] : [];
    });
    const verdicts: Verdict[] = [];

    const failing = flawed.filter(({ dial }) => dial);
    const claims = distinct(failing.map(({ dial }) => dial));
    const broken = failing.filter(({ dial, seenAt = view.now }) => dial?.confirmed && seenAt >= dial.since);
    if (broken.length > 0) {
      const nodes = broken.map(({ node }) => node.name).sort();
      verdicts.push(
        present(claims, {
          severity: 'critical',
          nodes,
          summary: `The API server looks for the kubelet of ${list(nodes)} at the wrong address, so logs, exec and port-forward fail for pods there.`,
          evidence: broken
            .slice(0, QUOTED)
            .flatMap(({ flaw, dial }) => [flaw, `reading a pod's log: ${dial?.last.detail ?? 'no answer'}`]),
          fix: FIX,
        }),
      );
    } else verdicts.push(pending(claims));

    const unused = reachedAllTheSame(view, flawed);
    if (unused.length > 0) {
      const nodes = unused.map(({ node }) => node.name).sort();
      verdicts.push(
        present([], {
          severity: 'info',
          subject: 'unused',
          nodes,
          summary: `The names or addresses of ${list(nodes)} lead elsewhere. The API server reaches those kubelets all the same.`,
          evidence: distinct([
            ...unused.slice(0, QUOTED).map(({ flaw }) => flaw),
            "reading a pod's log on those nodes works",
          ]),
          fix: FIX,
        }),
      );
    }
    return verdicts;
  },
};
