import type { Kube } from '../kube/api.ts';
import type { Channel } from './channel.ts';
import type { Install } from './install.ts';

/** Needs a path from the API server to the pod, and no kubelet. */
export function proxyChannel(kube: Kube, install: Install): Channel {
  const base = `/api/v1/namespaces/${kube.namespace}/services/whydns:http/proxy`;
  return {
    name: "the API server's proxy",
    // The proxy drops the Authorization header.
    send: async (call) =>
      kube.json({ ...call, path: base + call.path, headers: { 'X-Whydns-Token': await install.token() } }),
  };
}
