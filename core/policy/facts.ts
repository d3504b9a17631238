// What the command could read, with the caller's credentials, of the objects that decide a flow.

import type { Policy, Selector } from '../cluster/network-policy.ts';
import type { AdminPolicy } from './admin.ts';
import type { Direction, Mesh, Party } from './rules.ts';
import type { Labels } from './selector.ts';

export interface PodFacts {
  name: string;
  labels: Record<string, string>;
  node?: string;
  addresses: string[];
  hostNetwork: boolean;
  containerPorts: NonNullable<Party['containerPorts']>;
  mesh?: Mesh;
}

export interface NamespaceFacts {
  name: string;
  labels: Labels;
  /** Or else why they could not be read. */
  policies: Policy[] | string;
  /** Those that were asked for and could be read. */
  pods: PodFacts[];
}

/** A policy of a network plugin's own kind. whydns does not judge its rules. */
export interface PluginPolicy {
  kind: string;
  /** Left out where it is cluster-wide. */
  namespace?: string;
  /** Left out where the kind could not be listed. */
  name?: string;
  directions: Direction[];
  /** Left out where it may select any pod. */
  selector?: Selector;
}

export interface PolicyFacts {
  namespaces: NamespaceFacts[];
  /** Or else why they could not be read. */
  admin: AdminPolicy[] | string;
  plugins: PluginPolicy[];
  /** Read only where an admin policy selects nodes. */
  nodes?: { addresses: string[]; labels: Record<string, string> }[];
}

export const NAME_LABEL = 'kubernetes.io/metadata.name';

export function namespaceIn({ namespaces }: PolicyFacts, name: string): NamespaceFacts {
  const found = namespaces.find((each) => each.name === name);
  const labels = { known: { [NAME_LABEL]: name }, complete: false };
  return found ?? { name, labels, policies: `The NetworkPolicies of ${name} were not read.`, pods: [] };
}
