import { podFacts } from '../../policy/pod.ts';
import type { Path } from '../model/result.ts';

/** As a clause, where the caller or a backend is known to be in a mesh. */
export function meshOnPath({ measurement: { backends }, facts }: Path): string | undefined {
  const own = facts?.pod && podFacts(facts.pod).mesh;
  if (own) return `the caller is in a mesh (${own})`;
  const meshed = facts?.policies?.namespaces
    .flatMap(({ pods }) => pods)
    .find(({ mesh, addresses }) => mesh && backends.some(({ address }) => addresses.includes(address)));
  return meshed && `${meshed.name} is in a mesh (${meshed.mesh})`;
}
