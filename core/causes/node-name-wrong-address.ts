import { addTo, distinct, memoized } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import type { Statement } from '../cluster/statement.ts';
import { isBad, pending, present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { ownsAddress, type Topology } from '../topology/topology.ts';

const QUOTED = 3;
const FIX =
  "Correct the record or hosts-file entry, or the Node's own address (the kubelet's --node-ip), so that each node has an address of its own and its name leads there.";

type Owners = Map<string, string[]>;

const addressesOf = memoized((nodes: Topology['nodes']) => {
  const owners: Owners = new Map();
  for (const { name, addresses } of nodes.values()) {
    // Nodes behind one NAT rightly share an ExternalIP.
    for (const { type, address } of addresses) if (type === 'InternalIP') addTo(owners, address, name);
  }
  return { owners, sharers: [...owners.values()].filter((names) => names.length > 1).flat() };
});

function flawOf({ node, probe, addresses = [], dial }: read.NodeName, owners: Owners): string | undefined {
  const own = list(node.addresses.filter(({ type }) => type.endsWith('IP')).map(({ address }) => address));
  const whose = (address: string): string =>
    owners.has(address) ? `${address} (${list(owners.get(address) ?? [])})` : address;
  const dialled = read.addressDialled(dial);
  if (dialled && !ownsAddress(node, dialled))
    return `the API server dials ${node.name} at ${whose(dialled)}; the Node has ${own}`;
  const foreign = addresses.filter((address) => !ownsAddress(node, address));
  if (foreign.length > 0 && !dialled)
    return `${probe?.name} resolves to ${list(foreign.map(whose))}; the Node has ${own}`;
  const shared = node.addresses.find(({ address }) => (owners.get(address)?.length ?? 0) > 1)?.address;
  return shared && `${list(owners.get(shared) ?? [])} share the address ${shared}`;
}

type Flawed = read.NodeName & { flaw: string };

function tellBroken(broken: Flawed[]): Statement {
  const nodes = broken.map(({ node }) => node.name);
  const linesOf = ({ flaw, dial }: Flawed): string[] => [flaw, `reading a pod's log: ${dial?.detail ?? 'no answer'}`];
  const summary = `The API server looks for the kubelet of ${list(nodes)} at the wrong address, so logs, exec and port-forward fail for pods there.`;
  return { severity: 'critical', nodes, summary, evidence: broken.slice(0, QUOTED).flatMap(linesOf), fix: FIX };
}

function tellUnused(unused: Flawed[]): Statement {
  const nodes = unused.map(({ node }) => node.name);
  const flaws = distinct(unused.slice(0, QUOTED).map(({ flaw }) => flaw));
  const summary = `The names or addresses of ${list(nodes)} lead elsewhere. The API server reaches those kubelets all the same.`;
  const evidence = [...flaws, "reading a pod's log on those nodes works"];
  return { severity: 'info', subject: 'unused', nodes, summary, evidence, fix: FIX };
}

export const nodeNameWrongAddress: Cause = {
  code: 'node-name-wrong-address',
  after: ['node-path-blocked', 'dns-upstream-timeout', 'search-domain-stalls'],
  diagnose(scene) {
    const { owners, sharers } = addressesOf(scene.topology.nodes);
    const all = read.nodeNames(scene, sharers).filter(({ dial }) => read.nameNotFound(dial) === undefined);
    const flawed = all.flatMap((each) => {
      const flaw = flawOf(each, owners);
      return flaw ? [{ ...each, flaw }] : [];
    });
    const failing = flawed.filter(({ dial }) => dial);
    const claims = distinct(failing.map(({ dial }) => dial));
    const broken = failing.filter((each) => isBad(read.kubeletCall(each)));
    const unused = read.reachedAllTheSame(scene, flawed);
    return [
      ...(broken[0] ? present(claims, tellBroken(broken)) : pending(claims)),
      ...(unused[0] ? present([], tellUnused(unused)) : []),
    ];
  },
};
