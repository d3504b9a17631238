import type { V1Lease } from '@kubernetes/client-node';
import type { Wire } from '../inventory/objects/wire.ts';
import type { ApiClient } from './api-client.ts';

const NODE_LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases';

/** A kubelet renews its Lease every 10 s, long before its Node would show that it is gone. */
export function readHeartbeat(api: ApiClient, node: string, timeoutMs: number): Promise<string | undefined> {
  return api
    .json<Wire<V1Lease>>({ path: `${NODE_LEASES}/${encodeURIComponent(node)}`, timeoutMs })
    .then((lease) => lease.spec?.renewTime)
    .catch(() => undefined);
}
