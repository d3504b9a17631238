// In a dual-stack cluster, some causes look at each address family by itself.
import { distinct } from '../basics/collections.ts';
import type { Family } from '../basics/names.ts';
import { eachFamily } from '../readings/base/narrow.ts';
import type { Present, Scene, Verdict } from '../readings/index.ts';
import type { Cause } from '../reasoning/cause.ts';

/** A fault of both families is one finding. */
function merge(found: { family: Family; verdict: Present }[]): Verdict[] {
  const [first] = found;
  if (!first) return [];
  const families = found.map(({ family }) => family).sort();
  const same = found.every(({ verdict }) => verdict.nodes?.join() === first.verdict.nodes?.join());
  return [
    {
      ...first.verdict,
      families,
      claims: found.flatMap(({ verdict }) => verdict.claims),
      nodes: distinct(found.flatMap(({ verdict }) => verdict.nodes ?? [])).sort(),
      tied: found.some(({ verdict }) => verdict.tied),
      summary: same
        ? `${families.join(' and ')}: ${first.verdict.summary}`
        : found.map(({ family, verdict }) => `${family}: ${verdict.summary}`).join(' '),
      evidence: found.flatMap(({ family, verdict }) => verdict.evidence.map((line) => `${family}, ${line}`)),
    },
  ];
}

export function verdictsOf(cause: Cause, scene: Scene): Verdict[] {
  if (!cause.perFamily || !scene.topology.secondFamily) return cause.diagnose(scene);
  const verdicts = eachFamily(scene).flatMap((each) =>
    cause.diagnose(each).map((verdict) => ({ family: each.topology.family, verdict })),
  );
  return [
    ...merge(verdicts.flatMap(({ family, verdict }) => (verdict.state === 'present' ? [{ family, verdict }] : []))),
    ...verdicts.map(({ verdict }) => verdict).filter(({ state }) => state !== 'present'),
  ];
}
