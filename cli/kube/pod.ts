import { InvalidArgumentError } from 'commander';
import { statusCode } from '../../core/api/api-error.ts';
import type { ExplainBody } from '../../core/explain/request.ts';
import { CliError } from '../terminal/exit.ts';
import { explainApiError, type Kube } from './api.ts';
import { parseNamespace } from './options.ts';

export interface PodName {
  namespace?: string;
  name: string;
}

export interface Pod {
  metadata?: { name?: string; labels?: Record<string, string>; annotations?: Record<string, string> };
  spec?: Pick<ExplainBody, 'hostNetwork' | 'dnsPolicy' | 'dnsConfig' | 'hostAliases'> & {
    nodeName?: string;
    containers?: Container[];
    initContainers?: Container[];
  };
  status?: { podIPs?: { ip: string }[] };
}

interface Container {
  name?: string;
  ports?: { name?: string; containerPort: number; protocol?: string }[];
}

export function parsePodName(text: string): PodName {
  const [, namespace, name] = /^(?:([^/]+)\/)?([a-z0-9][a-z0-9.-]{0,252})$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Give NAMESPACE/POD, such as shop/web-0.');
  return { namespace: namespace && parseNamespace(namespace), name };
}

/** On the caller's credentials, since the aggregator may not read tenants' pods. Only `settings` is sent on. */
export async function readPod(
  kube: Kube,
  { namespace, name }: Required<PodName>,
): Promise<{ pod: Pod; settings: Omit<ExplainBody, 'name'> }> {
  const label = `${namespace}/${name}`;
  const pod = await kube.json<Pod>({ path: `/api/v1/namespaces/${namespace}/pods/${name}` }).catch((error) => {
    if (statusCode(error) === 404)
      throw new CliError(`There is no pod ${label}.`, `To list them: kubectl -n ${namespace} get pods`);
    const refusal = explainApiError(kube, `read the pod ${label}`, error);
    if (statusCode(error) !== 403) throw refusal;
    throw new CliError(refusal.message, `For an ordinary pod there, use --namespace ${namespace} without --pod.`);
  });
  const { nodeName: node, hostNetwork, dnsPolicy, dnsConfig, hostAliases } = pod.spec ?? {};
  if (!node) throw new CliError(`The pod ${label} is on no node yet, so it has looked nothing up.`);
  return { pod, settings: { node, namespace, hostNetwork, dnsPolicy, dnsConfig, hostAliases } };
}
