import { count } from '../../core/basics/words.ts';
import type { Finding } from '../../core/report/finding.ts';
import type { Words } from '../../core/services/statement.ts';
import type { Kube } from '../kube/api.ts';

interface StatefulSet {
  spec?: { serviceName?: string; replicas?: number; ordinals?: { start?: number } };
}

/** For a name such as db-0.db.shop. Undefined where no StatefulSet explains why it has no record. */
export async function explainByStatefulSet(kube: Kube, finding: Finding): Promise<Words | undefined> {
  const [pod = '', used, third] = (finding.names[0] ?? '').replace(/\.svc(\..*)?$/, '').split('.');
  const [, setName, ordinal] = /^(.+)-(\d+)$/.exec(pod) ?? [];
  const namespace = third ?? finding.namespace;
  if (!setName || !namespace) return undefined;
  const inNamespace = `namespaces/${encodeURIComponent(namespace)}`;
  const path = `/apis/apps/v1/${inNamespace}/statefulsets/${encodeURIComponent(setName)}`;
  const spec = (await kube.json<StatefulSet>({ path }).catch(() => undefined))?.spec;
  if (!spec) return undefined;

  const { serviceName, replicas = 1, ordinals: { start = 0 } = {} } = spec;
  const label = `${namespace}/${setName}`;
  const lead = `${finding.names[0]} has no record, because the StatefulSet ${label}`;
  const evidence = [...finding.evidence, "a StatefulSet's pod has its name only under the Service of its serviceName"];
  if (Number(ordinal) < start || Number(ordinal) >= start + replicas)
    return {
      summary: `${lead} has ${count(replicas, 'replica')}, numbered from ${start}, and so no pod ${pod}.`,
      evidence: finding.evidence,
      fix: `Correct the name, or raise spec.replicas of the StatefulSet ${label}.`,
    };
  const anew = `That field cannot be edited: delete the StatefulSet with --cascade=orphan, create it again, and then restart its pods.`;
  if (!serviceName)
    return {
      summary: `${lead} has no serviceName.`,
      evidence,
      fix: `Set spec.serviceName of the StatefulSet ${label} to a headless Service that selects its pods. ${anew}`,
    };
  if (serviceName === used) {
    const exists = finding.objects?.some(({ kind, name }) => kind === 'Service' && name === serviceName);
    if (exists) return undefined;
    return {
      summary: `${lead} has serviceName: ${serviceName}, and there is no Service of that name.`,
      evidence,
      fix: `Create a headless Service (clusterIP: None) ${namespace}/${serviceName} that selects the StatefulSet's pods.`,
    };
  }
  const use = `Have the caller use ${pod}.${serviceName}.${namespace}, which needs a headless Service named ${serviceName} that selects the pods.`;
  const canRename = used !== undefined && used !== namespace;
  return {
    summary: `${lead} has serviceName: ${serviceName}${canRename ? `, not ${used}` : ', which the name leaves out'}.`,
    evidence,
    fix: canRename ? `${use} Or set spec.serviceName of the StatefulSet ${label} to ${used}. ${anew}` : use,
  };
}
