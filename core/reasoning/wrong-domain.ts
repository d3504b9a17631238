// Where pods search a cluster domain that the Corefile does not serve, either side may hold the mistake.
import { greatest, median } from '../basics/collections.ts';
import { isGood, read, type Scene } from '../readings/index.ts';
import { isNearMiss } from '../topology/corefile-flaws.ts';

const USUAL_DOMAIN = 'cluster.local';

/** What shows that the pods' domain is the intended one, if anything does. The kubelets are suspected only without it. */
export function whyDomainIsMeant(scene: Scene): string | undefined {
  const { domain, servedDomains } = scene.topology.dns;
  const { dnsPods, agentPods } = scene.inventory;
  if (isGood(read.everWorked(scene, 'cluster', ({ server }) => server.role === 'replica')))
    return `the replicas answered for ${domain} before`;
  const changedAt = greatest(dnsPods.map(({ corefileChangedAt = 0 }) => corefileChangedAt));
  const givenAt = median(agentPods.flatMap(({ network, createdAt }) => (network === 'pod' ? createdAt : [])));
  if (changedAt > (givenAt ?? changedAt)) return `the Corefile was changed after the pods were given ${domain}`;
  const typo = servedDomains.find((served) => served !== USUAL_DOMAIN && isNearMiss(served, domain ?? ''));
  return typo && `${typo} looks like a misspelling of ${domain}`;
}
