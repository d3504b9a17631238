// Sharpens the findings about Services with what only the caller may read: pods and StatefulSets.
import { plain } from '../../core/basics/text.ts';
import type { Finding } from '../../core/report/finding.ts';
import { explainByPods } from '../../core/services/by-pods.ts';
import type { ServicePortFacts } from '../../core/services/facts.ts';
import type { KubePod } from '../../core/services/pods.ts';
import { NO_ENDPOINTS, NOT_FOUND, type Words } from '../../core/services/statement.ts';
import type { Kube } from '../kube/api.ts';
import { MAX_PODS, readPods } from './read-pods.ts';
import { explainByStatefulSet } from './stateful-set.ts';

const MAX_REFINED = 20;

interface Service {
  spec?: { selector?: Record<string, string>; ports?: ServicePortFacts[]; publishNotReadyAddresses?: boolean };
}

function reworded(finding: Finding, words: Words | undefined): Finding {
  if (!words) return finding;
  const evidence = words.evidence.map((line) => plain(line));
  return { ...finding, summary: plain(words.summary), evidence, fix: plain(words.fix) };
}

/** It never rejects. A finding stays as it is where the objects cannot be read. */
export function refineServiceFindings(kube: Kube, findings: Finding[]): Promise<Finding[]> {
  const podsIn = new Map<string, Promise<KubePod[] | undefined>>();

  async function byPods(finding: Finding): Promise<Finding> {
    const { namespace, name } = finding.objects?.find(({ kind }) => kind === 'Service') ?? {};
    if (!namespace || !name) return finding;
    if (!podsIn.has(namespace)) podsIn.set(namespace, readPods(kube, namespace));
    const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/services/${encodeURIComponent(name)}`;
    const [service, pods] = await Promise.all([
      kube.json<Service>({ path }).catch(() => undefined),
      podsIn.get(namespace),
    ]);
    if (!service || !pods) {
      const unread = `the pods were not checked: you may not read them or the Service, or there are over ${MAX_PODS}`;
      return { ...finding, evidence: [...finding.evidence, unread] };
    }
    const { selector = {}, ports = [], publishNotReadyAddresses = false } = service.spec ?? {};
    return reworded(finding, explainByPods({ namespace, name, selector, ports, publishNotReadyAddresses }, pods));
  }

  const chosen = findings.filter(({ code }) => code === NO_ENDPOINTS || code === NOT_FOUND).slice(0, MAX_REFINED);
  return Promise.all(
    findings.map(async (finding) => {
      if (!chosen.includes(finding)) return finding;
      return finding.code === NO_ENDPOINTS
        ? byPods(finding)
        : reworded(finding, await explainByStatefulSet(kube, finding));
    }),
  );
}
