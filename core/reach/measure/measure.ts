// Looks the target up as the caller would, and has the agents try what it leads to.
import { distinct } from '../../basics/collections.ts';
import { lookupNameOf } from '../../basics/target.ts';
import { explain } from '../../explain/explain.ts';
import type { Explanation } from '../../explain/explanation.ts';
import { findVantage } from '../../explain/vantage.ts';
import type { World } from '../../loop/world.ts';
import type { Finding } from '../../report/finding.ts';
import { memberAt } from '../../topology/topology.ts';
import { troubledQueries } from '../model/cluster-causes.ts';
import type { Measurement } from '../model/measurement.ts';
import type { ReachRequest } from '../model/request.ts';
import { foundBy, wantsDiagnosis } from '../model/symptoms.ts';
import { type ClusterFindings, createDiagnosis } from './diagnosis.ts';
import { dial } from './dial.ts';
import { type Located, type Locator, locate, predict } from './locate.ts';
import { type Survey, type Surveyor, survey } from './survey.ts';
import { visit } from './visit.ts';

const NOTHING: Survey = { fronts: [], backends: [], crossings: [] };

const ofCluster = (findings: Finding[]): Finding[] =>
  findings.filter(({ scope, severity, muted }) => scope === 'cluster' && (muted?.severity ?? severity) !== 'info');

interface Followed extends Survey {
  lookup?: Explanation;
  located?: Located;
}

async function followName(locator: Locator, surveyor: Surveyor, findings: ClusterFindings): Promise<Followed> {
  const { request, node } = locator;
  const predicted = predict(locator);
  let early: Promise<Survey> | undefined;
  // A lookup that times out takes most of the time allowed, so the Service is tried meanwhile.
  const lookup = await surveyor.diagnosis.watch(
    explain({ ...request.pod, node, name: lookupNameOf(request.target) }, surveyor.world, findings.open),
    () => {
      early = predicted && survey(surveyor, predicted);
    },
  );
  const found = foundBy(lookup);
  const unanswered = troubledQueries(lookup).length > 0 ? predicted : undefined;
  const located = found ? locate(locator, found.addresses, found.foundAs) : unanswered;
  if (!located) return { lookup, ...NOTHING };
  const isAsPredicted = located.destination.addresses.join() === predicted?.destination.addresses.join();
  return { lookup, located, ...(await ((isAsPredicted && early) || survey(surveyor, located))) };
}

async function followAddress(
  locator: Locator,
  surveyor: Surveyor,
): Promise<Followed & Pick<Measurement, 'otherPorts'>> {
  const { target, otherPorts, protocol } = locator.request;
  const located = locate(locator, [target.host]);
  if (otherPorts.length === 0) return { located, ...(await survey(surveyor, located)) };
  const once = (port: number): ReturnType<typeof dial> =>
    dial(surveyor.world, surveyor.agent, { ...located.places[0], address: target.host, port }, protocol);
  const ports = distinct([located.destination.port, ...otherPorts]);
  return { ...NOTHING, otherPorts: await Promise.all(ports.map(once)) };
}

export async function measure(request: ReachRequest, world: World, findings: ClusterFindings): Promise<Measurement> {
  const { target, pod } = request;
  const situation = world.situation();
  const { node, network } = findVantage({ ...pod, name: target.host }, situation, findings.open()).agent;
  const agentPod = memberAt(situation.topology, node, network)?.pod;
  const own = agentPod?.addresses ?? [];
  const locator = { request, node, own, situation, services: world.services };
  const surveyor = { world, agent: { node, network }, diagnosis: createDiagnosis(world, findings, node) };

  const { located, ...followed } = await (target.isAddress
    ? followAddress(locator, surveyor)
    : followName(locator, surveyor, findings));
  const measurement: Measurement = {
    generatedAt: new Date(situation.now).toISOString(),
    target,
    protocol: located?.protocol ?? request.protocol,
    caller: { node, namespace: pod.namespace, hostNetwork: pod.hostNetwork },
    agent: { node, network, namespace: situation.inventory.namespace, pod: agentPod?.name, addresses: own },
    destination: located?.destination,
    ...followed,
    clusterFindings: ofCluster(findings.open()),
  };
  const web = visit(world, measurement);
  if (!wantsDiagnosis(measurement)) return { ...measurement, web: await web };
  const all = ofCluster([...(await surveyor.diagnosis.fresh()), ...findings.open()]);
  return {
    ...measurement,
    web: await web,
    clusterFindings: [...new Map(all.map((finding) => [finding.id, finding])).values()],
  };
}
