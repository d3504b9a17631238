// Policies with the label by which the lab removes them.
const labels = { lab: 'staged' };

export function networkPolicy(namespace: string, name: string, spec: object): object {
  return { apiVersion: 'networking.k8s.io/v1', kind: 'NetworkPolicy', metadata: { namespace, name, labels }, spec };
}

/** Its subject is one namespace. */
export function clusterPolicy(
  kind: 'AdminNetworkPolicy' | 'ClusterNetworkPolicy',
  namespace: string,
  spec: object,
): object {
  const subject = { namespaces: { matchLabels: { 'kubernetes.io/metadata.name': namespace } } };
  const apiVersion = `policy.networking.k8s.io/${kind === 'AdminNetworkPolicy' ? 'v1alpha1' : 'v1alpha2'}`;
  return { apiVersion, kind, metadata: { name: 'guard', labels }, spec: { priority: 10, subject, ...spec } };
}
