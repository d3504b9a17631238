// An agent is not the pod. This weighs what each agent saw against what the policies allow each of them.
import { hasFailed, isAnswered } from '../model/dials.ts';
import type { Dial, ReachBackend } from '../model/measurement.ts';
import type { Path } from '../model/result.ts';
import { isCutOff } from '../model/symptoms.ts';
import { agentWords } from '../model/words.ts';
import { permissionOf } from '../policies/permission.ts';

export type Standing =
  | { is: 'reached' }
  // It listens, and policies admit the pod but not the agent.
  | { is: 'listening' }
  | { is: 'refusing'; proof: Dial }
  // Another hop names each of these two.
  | { is: 'cut-off' | 'denied' }
  // The pod itself fails, and nothing that whydns can read says why.
  | { is: 'blocked' }
  | { is: 'unsure'; why: string };

/** What the pod itself saw at that address and port, where it was asked. */
function insideDials({ facts }: Path, { address, port }: Dial): Dial[] {
  return facts?.inside?.dials.filter((each) => each.ending && each.address === address && each.port === port) ?? [];
}

export function seenAt(path: Path, { direct }: ReachBackend): Dial {
  return insideDials(path, direct)[0] ?? direct;
}

export function seenFronts(path: Path): Dial[] {
  const { fronts } = path.measurement;
  const inside = new Set(fronts.flatMap((front) => insideDials(path, front)));
  return inside.size > 0 ? [...inside] : fronts;
}

/** To follow the word "from". */
export function witnessOf(path: Path, dial: Dial): string {
  return path.facts?.inside?.dials.includes(dial) ? 'inside the pod' : agentWords(dial.from);
}

const unsure = (why: string): Standing => ({ is: 'unsure', why });

export function standingOf(path: Path, backend: ReachBackend): Standing {
  const { protocol } = path.measurement;
  const { control, node, mayBePod } = backend;
  const seen = seenAt(path, backend);
  if (isAnswered(seen)) return { is: 'reached' };
  const { pod, agent } = permissionOf(path, backend);
  const byPod = seen !== backend.direct;
  const admitted = byPod ? pod : agent;

  // NetworkPolicy always admits a pod's own node.
  if (control && hasFailed(control, protocol)) return { is: 'refusing', proof: control };
  if (isCutOff(path.measurement, backend)) return { is: 'cut-off' };
  if (pod === false) return { is: 'denied' };
  if (!seen.ending) return unsure(`it was not tried, as ${seen.detail}`);
  if (isAnswered(control)) {
    if (byPod) return { is: 'blocked' };
    if (pod && !agent) return { is: 'listening' };
    return unsure(
      agent
        ? "it answers its own node and no NetworkPolicy denies whydns's agent, yet the agent does not get through. A network plugin's own policy or a firewall may treat the pod otherwise"
        : "it answers its own node but not whydns's agent, which a policy may deny while it admits the pod",
    );
  }
  if (!hasFailed(seen, protocol)) return unsure('nothing came back, which over UDP proves nothing');
  // Some network plugins refuse what a policy denies, so even a refusal counts only from one who is admitted.
  const counts = node || mayBePod ? admitted && seen.ending === 'refused' : admitted !== false;
  if (counts) return { is: 'refusing', proof: seen };
  if (!node && !mayBePod)
    return unsure("the policies deny whydns's agent that address, so it cannot try it for the pod");
  return unsure(
    "no host agent could try it from its own node, so a policy that denies whydns's agent would look the same",
  );
}
