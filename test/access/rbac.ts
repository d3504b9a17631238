// As much of Kubernetes' RBAC as it takes to compare requests with the committed manifest.
import { readFileSync } from 'node:fs';
import type { V1PolicyRule, V1Role, V1RoleBinding } from '@kubernetes/client-node';
import { parseAllDocuments } from 'yaml';

/** One verb on one resource. A grant with no namespace or no name covers them all. */
export interface Access {
  verb: string;
  /** Such as `pods/log` or `leases.coordination.k8s.io`, or else a URL's path. */
  resource: string;
  namespace?: string;
  name?: string;
}

const MANIFEST = readFileSync(new URL('../../deploy/whydns.yaml', import.meta.url), 'utf8');
const OBJECTS: (V1Role & V1RoleBinding)[] = parseAllDocuments(MANIFEST).map((document) => document.toJS());
const RESOURCE_PATH = /^\/(?:api|apis\/([^/]+))\/v\w+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(\/[^/]+)?/;
const WRITES: Record<string, string> = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

const inGroup = (resource: string, group?: string): string => (group ? `${resource}.${group}` : resource);

export function accessOf(method: string, { pathname, searchParams }: URL): Access {
  const [, group, namespace, plural, name, subresource = ''] = RESOURCE_PATH.exec(pathname) ?? [];
  if (!plural) return { verb: method.toLowerCase(), resource: pathname };
  const read = name ? 'get' : searchParams.has('watch') ? 'watch' : 'list';
  const selected = /^metadata\.name=([^,]+)$/.exec(searchParams.get('fieldSelector') ?? '')?.[1];
  const resource = inGroup(plural + subresource, group);
  return { verb: WRITES[method] ?? read, resource, namespace, name: name ?? selected };
}

function expand(rule: V1PolicyRule, namespace?: string): Access[] {
  const { apiGroups = [], resources = [], nonResourceURLs, resourceNames = [undefined], verbs } = rule;
  const all = nonResourceURLs ?? apiGroups.flatMap((group) => resources.map((resource) => inGroup(resource, group)));
  return all.flatMap((resource) =>
    resourceNames.flatMap((name) => verbs.map((verb) => ({ verb, resource, namespace, name }))),
  );
}

export function grantsOfRole(name: string, namespace?: string): Access[] {
  const role = OBJECTS.find(
    ({ rules, metadata }) => rules && metadata?.name === name && metadata.namespace === namespace,
  );
  if (!role?.rules) throw new Error(`The manifest has no role ${name}.`);
  return role.rules.flatMap((rule) => expand(rule, namespace));
}

export function grantsOfAccount(account: string): Access[] {
  return OBJECTS.filter(({ subjects }) => subjects?.some(({ name }) => name === account)).flatMap(
    ({ roleRef, metadata }) => grantsOfRole(roleRef.name, metadata?.namespace),
  );
}

function covers(grant: Access, call: Access): boolean {
  const within = (key: 'namespace' | 'name'): boolean => grant[key] === undefined || grant[key] === call[key];
  return grant.verb === call.verb && grant.resource === call.resource && within('namespace') && within('name');
}

export function describeAccess({ verb, resource, name, namespace }: Access): string {
  return [verb, resource, name, namespace && `in ${namespace}`].filter(Boolean).join(' ');
}

/** A grant is `spare` if every call would pass without it. */
export function compare(grants: Access[], calls: Access[]): { denied: string[]; spare: string[] } {
  const allowing = calls.map((call) => grants.filter((grant) => covers(grant, call)));
  const needed = allowing.filter((each) => each.length === 1).flat();
  return {
    denied: calls.filter((_, index) => allowing[index]?.length === 0).map(describeAccess),
    spare: grants.filter((grant) => !needed.includes(grant)).map(describeAccess),
  };
}
