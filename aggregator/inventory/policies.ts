import type { V1NetworkPolicy } from '@kubernetes/client-node';
import type { Policy } from '../../core/cluster/network-policy.ts';
import { nameOf, type Wire } from './objects/wire.ts';

export function slimPolicy(policy: Wire<V1NetworkPolicy>): Policy {
  // The client's type calls a rule's `from` `_from`, but the object arrives as the API server wrote it.
  const spec = policy.spec as Policy['spec'];
  return { metadata: { name: nameOf(policy), namespace: policy.metadata?.namespace ?? '' }, spec };
}
