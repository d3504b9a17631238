// Kubernetes in memory. The certificates, the tokens and the code that admits them are real.
import { createLocalJWKSet, exportJWK, generateKeyPair, SignJWT } from 'jose';
import type { Dialer } from '../../agent/basics/dialer.ts';
import type { Cluster } from '../../aggregator/contracts/cluster.ts';
import { nextDirectory } from '../../aggregator/kube/directory.ts';
import { AGENT_SERVICE_ACCOUNTS, createAdmission } from '../../aggregator/trust/admission.ts';
import { issueServerCertificate } from '../../aggregator/trust/certificates.ts';
import { TOKEN_AUDIENCE } from '../../aggregator/trust/claims.ts';
import { createKeys } from '../../aggregator/trust/keys.ts';
import type { Inventory } from '../../core/cluster/inventory.ts';
import { uidOf } from './inventory.ts';
import { dialKubelet } from './kubelet-dial.ts';
import { AGGREGATOR, hostOf, NAMESPACE, PORTS, type Pod, SERVICE_ADDRESSES } from './layout.ts';
import { LEASE_RENEWAL_MS } from './pace.ts';
import { stagedServices } from './service-directory.ts';

/** Where a token differs from the one that the kubelet would project into an agent's pod. */
export interface TokenOverrides {
  audience?: string;
  serviceAccount?: string;
}

export interface ControlPlane {
  cluster: Cluster;
  issueToken(pod: Pod, overrides?: TokenOverrides): Promise<string>;
}

const TOKEN_HEADER = { alg: 'ES256', kid: 'staged' };

export async function createControlPlane(
  dialer: Dialer,
  inventory: () => Inventory,
  config: () => string,
): Promise<ControlPlane> {
  const { publicKey, privateKey } = await generateKeyPair(TOKEN_HEADER.alg);
  const signingKeys = createLocalJWKSet({ keys: [{ ...(await exportJWK(publicKey)), ...TOKEN_HEADER }] });
  const { authority, apiToken } = await createKeys();
  const server = await issueServerCertificate(authority);
  const addresses = {
    grpcPort: PORTS.grpc,
    relayPort: PORTS.relay,
    podAddresses: [AGGREGATOR.address],
    serviceAddresses: [SERVICE_ADDRESSES.whydns],
    hostAddresses: [hostOf(AGGREGATOR.node).address],
  };
  const directory = nextDirectory({ ...addresses, caPem: authority.certificate }, [], Date.now());
  const credentials = { serverKey: server.key, serverCertificate: server.certificate, apiToken, directory };

  return {
    cluster: {
      inventory,
      services: stagedServices(inventory),
      credentials: () => credentials,
      admit: createAdmission({ signingKeys, inventory }),
      async dialKubelet(podName, timeoutMs) {
        const pod = inventory().agentPods.find(({ name }) => name === podName);
        if (!pod) return { outcome: 'unknown', message: `pods "${podName}" not found` };
        return dialKubelet(dialer, pod.node, timeoutMs);
      },
      // The staged cluster registers no webhook, so nothing asks for this.
      dialPod: async () => ({ outcome: 'inconclusive', message: 'the staged API server has no proxy' }),
      async readHeartbeat(node) {
        if (!inventory().nodes.some(({ name }) => name === node)) return undefined;
        return new Date(Math.floor(Date.now() / LEASE_RENEWAL_MS) * LEASE_RENEWAL_MS).toISOString();
      },
      // Nothing reads the ConfigMap or Events here, so they are accepted and not kept.
      saveReport: async () => true,
      recordEvent: async () => undefined,
      savedAtStart: {},
      config,
    },
    issueToken(pod, { audience = TOKEN_AUDIENCE, serviceAccount = AGENT_SERVICE_ACCOUNTS[pod.network] } = {}) {
      const claims = {
        namespace: NAMESPACE,
        serviceaccount: { name: serviceAccount },
        pod: { name: pod.name, uid: uidOf(pod) },
        node: { name: pod.node },
      };
      return new SignJWT({ 'kubernetes.io': claims })
        .setProtectedHeader(TOKEN_HEADER)
        .setAudience(audience)
        .setExpirationTime('1h')
        .sign(privateKey);
    },
  };
}
