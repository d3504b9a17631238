// The kinds of policy that only some clusters have. Discovery comes first, because the API server refuses a
// tenant's list of a kind even where that kind does not exist.
import { distinct } from '../../core/basics/collections.ts';
import type { Selector } from '../../core/cluster/network-policy.ts';
import type { AdminPolicy } from '../../core/policy/admin.ts';
import type { PluginPolicy, PolicyFacts } from '../../core/policy/facts.ts';
import { DIRECTIONS } from '../../core/policy/sides.ts';
import { explainApiError, type Kube } from '../kube/api.ts';
import { listWhole } from './list.ts';

const ADMIN_GROUP = 'policy.networking.k8s.io';
const ADMIN_KINDS = ['AdminNetworkPolicy', 'BaselineAdminNetworkPolicy', 'ClusterNetworkPolicy'];
/** By API group: the plugin, and its kinds that filter pods' traffic. */
const PLUGIN_KINDS = new Map<string, [string, RegExp]>([
  ['cilium.io', ['', /^Cilium(Clusterwide)?NetworkPolicy$/]],
  ['crd.projectcalico.org', ['Calico ', /^(Global)?NetworkPolicy$/]],
  ['crd.antrea.io', ['Antrea ', /^(Cluster)?NetworkPolicy$/]],
  ['k8s.ovn.org', ['OVN ', /^EgressFirewall$/]],
  ['networking.gke.io', ['GKE ', /^FQDNNetworkPolicy$/]],
  ['networking.k8s.aws', ['EKS ', /^(Cluster|Application)NetworkPolicy$/]],
]);

interface Resource {
  group: string;
  apiVersion: string;
  kind: string;
  name: string;
  namespaced: boolean;
}

interface PluginSpec extends Record<string, unknown> {
  endpointSelector?: Selector;
  types?: string[];
}

interface PluginObject {
  metadata: { name: string };
  spec?: PluginSpec;
  specs?: PluginSpec[];
}

async function discover(kube: Kube): Promise<Resource[]> {
  type Groups = { groups?: { name: string; versions: { groupVersion: string }[] }[] };
  const { groups = [] } = await kube.json<Groups>({ path: '/apis' });
  const served = groups
    .filter(({ name }) => name === ADMIN_GROUP || PLUGIN_KINDS.has(name))
    .flatMap(({ name: group, versions }) =>
      versions.map(async ({ groupVersion: apiVersion }) => {
        const { resources = [] } = await kube.json<{ resources?: Resource[] }>({ path: `/apis/${apiVersion}` });
        return resources.filter(({ name }) => !name.includes('/')).map((each) => ({ ...each, group, apiVersion }));
      }),
    );
  // The preferred version comes first, and shows the same objects as the others.
  const all = (await Promise.all(served)).flat();
  return all.filter((each) => all.find(({ group, kind }) => group === each.group && kind === each.kind) === each);
}

async function readAdmin(kube: Kube, resources: Resource[]): Promise<PolicyFacts['admin']> {
  const lists = await Promise.all(
    resources
      .filter(({ group, kind }) => group === ADMIN_GROUP && ADMIN_KINDS.includes(kind))
      .map(({ apiVersion, name, kind }) =>
        listWhole<AdminPolicy>(kube, `/apis/${apiVersion}/${name}`, `the cluster's ${kind} objects`),
      ),
  );
  return lists.find((each) => typeof each === 'string') ?? lists.filter((each) => typeof each !== 'string').flat();
}

/** Cilium's selectors may also name labels of its own making, which a pod's object lacks. */
function plainSelector({ endpointSelector: selector }: PluginSpec): Selector | undefined {
  const keys = [
    ...Object.keys(selector?.matchLabels ?? {}),
    ...(selector?.matchExpressions ?? []).map(({ key }) => key),
  ];
  return keys.some((key) => /:|^io\.(cilium|kubernetes)\./.test(key)) ? undefined : selector;
}

async function readPlugin(kube: Kube, resource: Resource, kind: string, namespace?: string): Promise<PluginPolicy[]> {
  const scope = namespace === undefined ? '' : `namespaces/${encodeURIComponent(namespace)}/`;
  const items = await listWhole<PluginObject>(kube, `/apis/${resource.apiVersion}/${scope}${resource.name}`, kind);
  if (typeof items === 'string') return [{ kind, namespace, directions: [...DIRECTIONS] }];
  return items.flatMap(({ metadata: { name }, spec, specs = [] }) =>
    distinct([spec, ...specs]).map((each) => {
      const named = DIRECTIONS.filter((side) => {
        const field = side.toLowerCase();
        return each[field] || each[`${field}Deny`] || each.types?.includes(side);
      });
      return {
        kind,
        namespace,
        name,
        directions: named.length > 0 ? named : [...DIRECTIONS],
        selector: plainSelector(each),
      };
    }),
  );
}

/** Never rejects. */
export async function readOptionalKinds(
  kube: Kube,
  namespaces: string[],
): Promise<Pick<PolicyFacts, 'admin' | 'plugins'>> {
  const resources = await discover(kube).catch(
    (error) => explainApiError(kube, 'find out which kinds of policy the cluster has', error).message,
  );
  if (typeof resources === 'string') return { admin: resources, plugins: [] };
  const plugins = resources.flatMap((resource) => {
    const [plugin, kinds] = PLUGIN_KINDS.get(resource.group) ?? [];
    if (!kinds?.test(resource.kind)) return [];
    const scopes = resource.namespaced ? namespaces : [undefined];
    return scopes.map((namespace) => readPlugin(kube, resource, plugin + resource.kind, namespace));
  });
  const [admin, lists] = await Promise.all([readAdmin(kube, resources), Promise.all(plugins)]);
  return { admin, plugins: lists.flat() };
}
