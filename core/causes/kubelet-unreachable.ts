import { distinct } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { connectProbe } from '../kinds/index.ts';
import {
  bad,
  type Failure,
  isBad,
  isGood,
  isUnknown,
  type Reading,
  read,
  type Scene,
  UNTESTABLE,
} from '../readings/index.ts';
import { type Cause, judgeNodes } from '../reasoning/index.ts';
import { internalAddress, membersOn, ownsAddress, poolOf } from '../topology/topology.ts';

/** The API server's own words say which layer failed. The first pattern that matches decides. */
const FIX_BY_ERROR: [RegExp, (where: string) => string][] = [
  [
    /x509|tls: /i,
    (where) =>
      `Renew the serving certificate of the kubelet on ${where}. If the kubelets request their own, approve the pending requests that "kubectl get csr" lists.`,
  ],
  [
    /Authorization error|Unauthorized|Forbidden/i,
    (where) =>
      `The kubelet on ${where} refuses the API server. Check the API server's --kubelet-client-certificate, the role that it is bound to, and the kubelet's clientCAFile.`,
  ],
  [
    /No agent available|konnectivity|ssh tunnel|remotedialer|proxy error/i,
    () => "The API server's tunnel to the nodes is down. Read the logs of its agents, such as konnectivity-agent.",
  ],
  [
    /no preferred addresses/i,
    (where) => `Give ${where} an address of a type that the API server's --kubelet-preferred-address-types lists.`,
  ],
];

/** Another node's view of the kubelet's port tells a firewall around the control plane from a closed port. */
function fromAnotherNode(scene: Scene, failure: Failure): Reading {
  const { topology, settings } = scene;
  const node = topology.nodes.get(failure.probe.node);
  const address = node && internalAddress(node);
  const pool = poolOf(topology, settings, node?.name);
  const other = membersOn(topology, 'host').find(
    (each) => each.reporting && each.node !== node?.name && poolOf(topology, settings, each.node) === pool,
  );
  if (!node || !address || !other) return UNTESTABLE;
  const kubelet = { node: node.name, network: 'host', address, port: node.kubeletPort } as const;
  return read.control(scene, connectProbe(other, kubelet, 'kubelet'), failure);
}

function isAboutName(scene: Scene, failure: Failure): boolean {
  const dialled = read.addressDialled(failure);
  const node = scene.topology.nodes.get(failure.probe.node);
  return read.nameNotFound(failure) !== undefined || (!!dialled && !!node && !ownsAddress(node, dialled));
}

export const kubeletUnreachable: Cause = {
  code: 'kubelet-unreachable',
  after: ['node-path-blocked', 'search-domain-stalls', 'node-name-wrong-address', 'node-name-unresolvable'],
  // A kubelet that restarts refuses calls for a few seconds. A name that stalls takes longer to show than the call.
  holdRounds: 2,
  diagnose(scene) {
    const calls = read.failuresOf(scene, 'kubelet-dial').filter((failure) => !isAboutName(scene, failure));
    return judgeNodes(scene, {
      suspects: calls,
      test(failure) {
        const port = fromAnotherNode(scene, failure);
        return { port, holds: isUnknown(port) ? 'maybe' : bad(failure) };
      },
      claims: (nodes) => calls.filter(({ probe }) => nodes.has(probe.node)),
      tell({ where, failures, proofs }) {
        const said = failures.map(({ detail }) => detail).join(' ');
        const ports = list(failures.map(({ probe }) => `${scene.topology.nodes.get(probe.node)?.kubeletPort}`));
        const reached = proofs.map(({ port }) => port);
        const byPort = reached.every(isBad)
          ? `Other nodes do not reach TCP port ${ports} on ${where} either. Check the node's firewall, and the address that the kubelet listens on.`
          : `Allow TCP port ${ports} from the control plane to ${where}, in security groups and the node's firewall. If the API server dials nodes by name, check its own resolver too.`;
        return {
          severity: 'critical',
          summary: `The API server cannot use the kubelet of ${where}, so logs, exec and port-forward fail for pods there.`,
          evidence: distinct([
            ...failures.map((each) => `reading a pod's log on ${each.probe.node}: ${each.detail ?? `${each.line()}`}`),
            reached.some((each) => isGood(each) || isBad(each))
              ? `another node to the kubelet's port: ${list(reached.map((each) => each.line()))}`
              : undefined,
          ]),
          fix: FIX_BY_ERROR.find(([pattern]) => pattern.test(said))?.[1](where) ?? byPort,
        };
      },
    });
  },
};
