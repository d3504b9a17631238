// What in a measurement looks like a fault of the cluster, and not of a tenant's object or program.
import { familyOf } from '../../basics/names.ts';
import type { ExplainedLookup, Explanation } from '../../explain/explanation.ts';
import { causeAt, causeInRules, causeOfLookup, causeOnTheWay, troubledQueries } from './cluster-causes.ts';
import { isAnswered } from './dials.ts';
import type { Crossing, Measurement, ReachBackend } from './measurement.ts';

export function foundBy({ lookups }: Explanation): ExplainedLookup | undefined {
  return lookups.find(({ result }) => result === 'found');
}

/** DNS gives another address for a Service than the API does. */
export function isMisanswered({ destination }: Measurement): boolean {
  const { way, addresses = [], service } = destination ?? {};
  return way === 'cluster-ip' && addresses.some((address) => !service?.clusterIps.includes(address));
}

export function crossingTo({ crossings }: Measurement, { node, address }: ReachBackend): Crossing | undefined {
  return crossings.find((each) => each.node === node && each.family === familyOf(address));
}

function isLostOutside({ node, direct }: ReachBackend): boolean {
  return !node && (direct.ending === 'timeout' || direct.ending === 'unreachable');
}

/** The way to the backend fails for whydns's own traffic too. */
export function isCutOff(measurement: Measurement, backend: ReachBackend): boolean {
  const { direct, node } = backend;
  if (isAnswered(direct)) return false;
  if (!node) return isLostOutside(backend) && causeOnTheWay(measurement, backend) !== undefined;
  const crossing = crossingTo(measurement, backend);
  if (!crossing) return false;
  // A cut may keep the agents' own results from arriving.
  if (crossing.open === undefined) return causeOnTheWay(measurement, backend) !== undefined;
  return !crossing.open || (crossing.samePort === false && measurement.protocol === 'TCP');
}

export function losesLargePackets(measurement: Measurement, backend: ReachBackend): boolean {
  return crossingTo(measurement, backend)?.fullSize === false;
}

/** Whether something looks like a fault of the cluster that none of its findings explains yet. */
export function wantsDiagnosis(measurement: Measurement): boolean {
  const { lookup, backends, fronts, crossings } = measurement;
  const lookupSuffers = lookup && (troubledQueries(lookup).length > 0 || isMisanswered(measurement));
  // The first broken hop decides the answer.
  if (lookupSuffers) return !causeOfLookup(measurement, lookup);
  const staysInside = backends.length > 0 && backends.every(isLostOutside);
  const isUnheard = ({ direct }: ReachBackend): boolean => !direct.ending && crossings.length > 0;
  const suspects = backends.filter((each) => isCutOff(measurement, each) || staysInside || isUnheard(each));
  if (suspects.length > 0) return !suspects.some((backend) => causeOnTheWay(measurement, backend));
  if (!fronts.every(isAnswered) && backends.every(({ direct }) => isAnswered(direct)))
    return !causeInRules(measurement);
  return backends.some(
    (each) => losesLargePackets(measurement, each) && !causeAt(measurement, ['mtu-blackhole'], each),
  );
}
