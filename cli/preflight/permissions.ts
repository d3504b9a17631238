// Asks before anything is made, so that nobody makes what they cannot remove.
import type { V1ResourceAttributes, V1SelfSubjectAccessReview } from '@kubernetes/client-node';
import { groupBy } from '../../core/basics/collections.ts';
import { explainApiError, type Kube } from '../kube/api.ts';
import { CliError } from '../terminal/exit.ts';
import { type KubeObject, resourceOf } from './objects.ts';

const REVIEWS = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';

function needsOf(objects: KubeObject[], home: string): V1ResourceAttributes[] {
  const needs = [
    ...objects.flatMap((object) => {
      const { namespace } = object.metadata;
      const verbs = namespace === home ? ['create'] : ['create', 'get', 'delete'];
      return verbs.map((verb) => ({ verb, namespace, ...resourceOf(object) }));
    }),
    ...['pods', 'events'].map((resource) => ({ verb: 'list', namespace: home, resource })),
    { verb: 'get', namespace: home, resource: 'configmaps' },
  ];
  return [...new Map(needs.map((need) => [JSON.stringify(need), need])).values()];
}

function placeOf({ resource, group, namespace }: V1ResourceAttributes): string {
  return `${resource}${group ? `.${group}` : ''}${namespace ? ` in the namespace ${namespace}` : ''}`;
}

export async function requirePermissions(
  kube: Kube,
  objects: KubeObject[],
  home: string,
  signal: AbortSignal,
): Promise<void> {
  const lacking: V1ResourceAttributes[] = [];
  for (const needs of groupBy(needsOf(objects, home), placeOf).values()) {
    const reviews = needs.map((resourceAttributes) =>
      kube.json<V1SelfSubjectAccessReview>({ path: REVIEWS, body: { spec: { resourceAttributes } }, signal }),
    );
    const answers = await Promise.all(reviews).catch((error) => {
      throw explainApiError(kube, 'ask what you may do', error);
    });
    lacking.push(...needs.filter((_, at) => !answers[at]?.status?.allowed));
  }
  if (lacking.length === 0) return;
  throw new CliError(
    'You lack permissions that a preflight needs, so nothing was made. You may not:',
    ...[...groupBy(lacking, placeOf)].map(([place, needs]) => `${needs.map(({ verb }) => verb).join(', ')} ${place}`),
  );
}
