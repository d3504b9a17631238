// Compares the pod's own connections with those of the agent that stood in for it.
import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { blockedInPod, POD_TRAFFIC_BLOCKED } from '../../inside/blocked.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import { isAnswered } from '../model/dials.ts';
import type { Dial } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict, Path } from '../model/result.ts';
import { unchecked } from '../model/unchecked.ts';
import { agentWords, dialWords, targetWords, withPort } from '../model/words.ts';
import { permissionOf } from '../policies/permission.ts';

const MAX_LINES = 6;

const placeOf = ({ address, port }: Dial): string => withPort(address, port);
const at = (dials: Dial[], place: string): Dial[] => dials.filter((dial) => placeOf(dial) === place);
const always = (dials: Dial[], holds: (dial: Dial) => boolean): boolean => dials.length > 0 && dials.every(holds);

function measured(state: Hop['state'], summary: string): Hop {
  return { name: 'pod-network', state, basis: 'measured', from: 'inside the pod', summary };
}

/** For a name that leads elsewhere for the pod than it did for the agent, so that no other hop follows it. */
function judgeAlone(atHost: Dial[]): HopVerdict | undefined {
  const [first] = atHost;
  if (!first) return undefined;
  const answered = atHost.find(isAnswered);
  if (answered) return { hop: measured('ok', `${placeOf(answered)}, which the pod uses, ${dialWords(answered)}`) };
  return {
    hop: measured('unknown', `the pod uses ${placeOf(first)} (${dialWords(first)}); give that address to whydns reach`),
  };
}

function blocked({ measurement, facts }: Path, places: string[], own: Dial[], byAgent: Dial[]): HopVerdict {
  const evidence = places.slice(0, MAX_LINES).map((place) => {
    const words = (dials: Dial[]): string => list(at(dials, place).slice(0, 1).map(dialWords));
    return `${measurement.protocol} to ${place} from inside the pod: ${words(own)}; from ${agentWords(measurement.agent)}: ${words(byAgent)}`;
  });
  const statement = blockedInPod(
    measurement.caller.namespace,
    facts?.pod?.metadata?.name ?? '',
    `${targetWords(measurement)} at ${list(places, 3)}`,
    evidence,
  );
  return {
    hop: measured('broken', `the pod cannot reach ${list(places, 3)}, which the agent on its node can`),
    findings: [oneOffFinding(POD_TRAFFIC_BLOCKED, statement, measurement)],
  };
}

export const podNetworkHop: HopJudge = (path) => {
  const { fronts, backends } = path.measurement;
  const inside = path.facts?.inside;
  if (!inside) return undefined;
  if (inside.mesh) {
    const reason = `The pod is in a mesh (${inside.mesh}), whose proxy accepts every connection, so its handshakes were ignored. A URL tests the path through the mesh.`;
    return {
      hop: { name: 'pod-network', state: 'not-checked', summary: "the mesh's proxy accepts every connection" },
      notChecked: [unchecked('inside the pod', reason)],
    };
  }
  const { dials, atHost = [] } = inside;
  const byAgent = [...fronts, ...backends.map(({ direct }) => direct)];
  if (!atHost.some((dial) => at(byAgent, placeOf(dial)).length > 0) && (atHost.length > 0 || dials.length === 0))
    return judgeAlone(atHost);

  // A pod may be kept from the backends' own addresses, and still reach them through their Service.
  const frontsWork = always(fronts, (front) => always(at(dials, placeOf(front)), isAnswered));
  const denied = backends.filter((backend) => permissionOf(path, backend).pod === false);
  const places = distinct(byAgent.map(placeOf)).filter(
    (place) => always(at(byAgent, place), isAnswered) && always(at(dials, place), (dial) => !isAnswered(dial)),
  );
  if (frontsWork || places.length === 0) {
    const reached = distinct(dials.filter(isAnswered).map(placeOf));
    return reached.length > 0 ? { hop: measured('ok', `the pod reaches ${list(reached, 3)}`) } : undefined;
  }
  return denied.length > 0 ? undefined : blocked(path, places, dials, byAgent);
};
