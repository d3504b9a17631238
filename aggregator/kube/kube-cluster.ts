import type { Logger } from 'pino';
import { messageOf, statusCode } from '../../core/api/api-error.ts';
import type { Restrictions } from '../../core/cluster/inventory.ts';
import type { Cluster } from '../contracts/cluster.ts';
import { createServiceDirectory } from '../inventory/service-directory.ts';
import { createStore, type Sources } from '../inventory/store.ts';
import { createAdmission } from '../trust/admission.ts';
import { createSigningKeys } from '../trust/signing-keys.ts';
import { createTokenReviews } from '../trust/token-reviews.ts';
import { createApiClient } from './api-client.ts';
import { watchConfig } from './config-map.ts';
import { establishCredentials } from './credentials.ts';
import { type Location, SERVICE_NAME, slowdownFor } from './directory.ts';
import { createEventQueue } from './event-queue.ts';
import { createEvent } from './events.ts';
import { type ApiAddress, type ApiConfig, readServiceAccount } from './in-cluster.ts';
import { dialKubelet } from './kubelet-dial.ts';
import { readHeartbeat } from './lease.ts';
import { dialPod } from './pod-dial.ts';
import { pause, retryDelayMs } from './retry.ts';
import { watchSources } from './sources.ts';
import { createStoredObjects } from './stored-objects.ts';
import { reviewToken } from './token-review.ts';

const REPORT_CONFIG_MAP = 'whydns-report';
/** How soon a deleted Secret or directory is back, and a withdrawn signing key is dropped. */
const RECHECK_MS = 30_000;
const FAILED_RECHECK_MS = 5000;
/** How often the inventory is looked at for a change of our Service's addresses. */
const TICK_MS = 500;

export interface KubeClusterOptions {
  api: ApiConfig;
  namespace: string;
  dnsNamespace: string;
  networkNamespace?: string;
  restrictions?: Restrictions;
  nodeName: string;
  onlyNodes?: string[];
  secretName?: string;
  location: Location;
  log: Logger;
  /** Stops all watches and calls. */
  signal: AbortSignal;
}

/** Resolves once agents can start, which is before the inventory is loaded. */
export async function connectCluster(options: KubeClusterOptions): Promise<Cluster> {
  const { namespace, secretName, location, restrictions = {}, log, signal } = options;
  let sources: Sources | undefined;
  const api = createApiClient({ config: options.api, endpoints: () => (sources ? apiEndpoints(sources) : []), signal });
  const objects = createStoredObjects(api, namespace, await readServiceAccount(options.api.tokenFile));
  const countNodes = (): number | undefined =>
    sources?.nodes.state().listed ? sources.nodes.items().length : undefined;

  // Before all else: the kubelet holds every agent back until the directory exists, and looks ever less often.
  const credentials = await establishCredentials({
    api,
    objects,
    namespace,
    secretName,
    location,
    countNodes,
    log,
    signal,
  });

  sources = watchSources(
    namespace,
    restrictions.noSystemRoles ? undefined : options.dnsNamespace,
    {
      onlyNodes: options.onlyNodes,
      api,
      log,
      signal,
    },
    options.networkNamespace,
  );
  const { services, slices } = sources;
  const inventory = createStore(sources, { ...restrictions, namespace, aggregatorNode: options.nodeName });
  const warn = (message: string, error: unknown): void => {
    if (!signal.aborted) log.warn({ reason: messageOf(error) }, message);
  };
  const signingKeys = createSigningKeys(
    () => api.json({ path: '/openid/v1/jwks' }),
    (error) => warn("cannot read the cluster's signing keys", error),
  );

  const reviews = createTokenReviews(
    (token) => reviewToken(api, token),
    (error) => warn('cannot have a token reviewed, so agents whose signing key is not published are refused', error),
  );

  async function keepUp(): Promise<void> {
    let seenAddresses = credentials.current().directory.serviceAddresses.join();
    let seenSlowdown = credentials.current().directory.slowdown;
    let dueAt = performance.now() + RECHECK_MS;
    await signingKeys.refresh();
    while (!signal.aborted) {
      const own = services.items().find(({ spec }) => spec.namespace === namespace && spec.name === SERVICE_NAME);
      const addresses = services.state().listed ? (own?.spec.clusterIps.join() ?? '') : seenAddresses;
      const slowdown = slowdownFor(countNodes(), credentials.current().directory.slowdown);
      if (addresses !== seenAddresses || slowdown !== seenSlowdown || performance.now() >= dueAt) {
        seenAddresses = addresses;
        seenSlowdown = slowdown;
        const [worked] = await Promise.all([credentials.recheck(), signingKeys.refresh()]);
        dueAt = performance.now() + (worked ? RECHECK_MS : FAILED_RECHECK_MS);
      }
      await pause(TICK_MS, signal);
    }
  }

  // Starting without it would overwrite the history, so this waits out an API server that is away.
  async function readSaved(): Promise<Record<string, string>> {
    for (let failures = 1; !signal.aborted; failures += 1) {
      try {
        const path = `/api/v1/namespaces/${namespace}/configmaps/${REPORT_CONFIG_MAP}`;
        return (await api.json<{ data?: Record<string, string> }>({ path })).data ?? {};
      } catch (error) {
        if (statusCode(error) === 404 || statusCode(error) === 403) break;
        warn('cannot read the stored state', error);
        await pause(retryDelayMs(error, failures), signal);
      }
    }
    return {};
  }

  void keepUp();
  return {
    config: watchConfig(namespace, { api, log, signal }),
    savedAtStart: await readSaved(),
    recordEvent: createEventQueue({
      async send(event, at) {
        if (!credentials.isInCharge()) throw new Error('another aggregator may have taken over');
        await createEvent(api, options.nodeName, event, at);
      },
      onLost: (error) => warn('cannot create an Event', error),
      signal,
    }),
    inventory,
    services: createServiceDirectory(services.items, slices.items),
    credentials: credentials.current,
    admit: createAdmission({ signingKeys: signingKeys.find, reviews, inventory }),
    dialKubelet: (podName, timeoutMs) => dialKubelet(api, namespace, podName, timeoutMs),
    dialPod: (podName, port, timeoutMs) => dialPod(api, namespace, podName, port, timeoutMs),
    readHeartbeat: async (node, timeoutMs) =>
      restrictions.noSystemRoles ? undefined : readHeartbeat(api, node, timeoutMs),
    async saveReport(data) {
      // One that comes back from a lost node must not overwrite its successor's findings and history.
      if (!credentials.isInCharge()) return false;
      try {
        await objects.update('ConfigMap', REPORT_CONFIG_MAP, () => data);
        return true;
      } catch (error) {
        warn('cannot save the report', error);
        return false;
      }
    },
  };
}

function apiEndpoints({ slices }: Sources): ApiAddress[] {
  return slices
    .items()
    .flatMap((slice) => (slice.service === 'default/kubernetes' ? slice.endpoints : []))
    .flatMap(({ address, ports }) =>
      ports.filter((it) => it.name === 'https').map(({ port }) => ({ host: address, port })),
    );
}
