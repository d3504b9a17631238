import { distinct } from '../basics/collections.ts';
import { type ConnectProbe, connectProbe, echoProbe } from '../kinds/index.ts';
import type { Failure, Reading, Scene } from '../readings/index.ts';
import { allHold, bad, excused, good, isBad, notBad, read, UNTESTABLE } from '../readings/index.ts';
import { type Cause, judgeNodes } from '../reasoning/index.ts';
import { OWN_SERVICE } from '../topology/known-services.ts';
import { memberAt, membersOn, poolOf } from '../topology/topology.ts';

/** A policy that shuts the agent's port to pods would still admit its node, and so would look like a broken hairpin. */
function fromAnotherPod(scene: Scene, failure: Failure<ConnectProbe>): Reading {
  const { topology, settings } = scene;
  const { node } = failure.probe;
  const agent = memberAt(topology, node, 'pod')?.echo;
  const pool = poolOf(topology, settings, node);
  const other = membersOn(topology, 'pod').find(
    (each) => each.reporting && each.node !== node && poolOf(topology, settings, each.node) === pool,
  );
  return agent && other ? read.control(scene, echoProbe(other, agent, 'tcp'), failure) : UNTESTABLE;
}

export const hairpinBroken: Cause = {
  code: 'hairpin-broken',
  after: ['probe-blocked', 'bridge-netfilter-off', 'service-proxy-broken'],
  // A Service's rules follow a new agent within seconds.
  holdRounds: 2,
  diagnose(scene) {
    const failures = read.failuresOf(scene, 'connect').filter(({ probe }) => probe.target === 'own-service');
    const verdicts = judgeNodes(scene, {
      suspects: failures.filter(read.isRepeated),
      test(failure) {
        const { probe } = failure;
        const fromHost = connectProbe({ ...probe, network: 'host' }, { ...probe, node: probe.peer }, 'own-service');
        const host = read.control(scene, fromHost, failure);
        return { host, holds: allHold(bad(failure), good(host), notBad(fromAnotherPod(scene, failure))) };
      },
      claims: (nodes) => failures.filter(({ probe }) => nodes.has(probe.node)),
      tell: ({ where, failures: proven, proofs }) => ({
        severity: 'warning',
        summary: `On ${where}, a pod cannot reach itself through a Service. Such connections hang whenever the Service picks the calling pod, which is always if it has one backend.`,
        evidence: [
          `the pod agent to itself, through the Service ${OWN_SERVICE}: ${read.lineOf(proven)}`,
          `its node to the same agent, through the same Service: ${read.tally(proofs.map(({ host }) => host))}`,
        ],
        fix: `Turn hairpin mode on for the pods on ${where}: set hairpinMode to true in the network plugin's bridge settings, and replace the pods there. If it is on, check that the Service proxy masquerades a pod's packets to itself.`,
      }),
    });
    const claimed = new Set(verdicts.flatMap(({ claims }) => claims));
    const rest = failures.filter((failure) => isBad(failure) && !claimed.has(failure));
    const nodes = distinct(rest.map(({ probe }) => probe.node));
    const reason = `The pod agent cannot reach itself through the Service ${OWN_SERVICE}, and no control shows that only the hairpin is at fault.`;
    return [...verdicts, ...excused(rest, { check: 'whether a pod reaches itself through a Service', reason, nodes })];
  },
};
