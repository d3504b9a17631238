import { isDeepStrictEqual } from 'node:util';
import type { V1Service } from '@kubernetes/client-node';
import type { Logger } from 'pino';
import { messageOf, statusCode } from '../../core/api/api-error.ts';
import type { Directory } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Credentials } from '../contracts/cluster.ts';
import type { Wire } from '../inventory/objects/wire.ts';
import { slimService } from '../inventory/services.ts';
import { authorityWarning, issueServerCertificate, type ServerCertificate } from '../trust/certificates.ts';
import { createKeys, decodeKeys, encodeKeys, KEYS_SECRET, type Keys, UnusableKeysError } from '../trust/keys.ts';
import type { ApiClient } from './api-client.ts';
import {
  DIRECTORY_CONFIG_MAP,
  DIRECTORY_KEY,
  decodeDirectory,
  encodeDirectory,
  type Location,
  nextDirectory,
  SERVICE_NAME,
  slowdownFor,
} from './directory.ts';
import { readExistingKeys } from './existing-secret.ts';
import { isDenial, pause, retryDelayMs } from './retry.ts';
import type { Data, StoredObjects } from './stored-objects.ts';

/** Agents cannot start until we have, so even a denial is retried at the pace of the first few failures. */
const MAX_START_DOUBLINGS = 4;
const START_FAILURES_PER_LOG_LINE = 15;
const CA_WARNING_GAP_MS = 3_600_000;
/** A kubelet that was cut off stops our replaced pod well within this. If we still run then, the other has gone. */
const YIELD_MS = 120_000;

export interface CredentialsOptions {
  api: ApiClient;
  objects: StoredObjects;
  namespace: string;
  /** An operator's Secret, whose keys win over those that we make. */
  secretName?: string;
  location: Location;
  /** Undefined until the cluster has been read. */
  countNodes?: () => number | undefined;
  log: Logger;
  signal: AbortSignal;
  now?: () => number;
}

export interface CredentialsKeeper {
  current(): Credentials;
  /** Restores what was deleted, follows what changed and renews what is due. Says whether all of it worked. */
  recheck(): Promise<boolean>;
  /** False where another aggregator has taken over, or may have while the API server was out of reach. */
  isInCharge(): boolean;
}

/** Resolves once the Secret and the directory are stored. Rejects only for an unusable Secret, or on abort. */
export async function establishCredentials(options: CredentialsOptions): Promise<CredentialsKeeper> {
  const { api, objects, namespace, secretName, location, countNodes, log, signal, now = Date.now } = options;
  let ownKeys: Keys | undefined;
  let keys: Keys | undefined;
  let server: (ServerCertificate & { issuer: string }) | undefined;
  let credentials: Credentials | undefined;
  let warned: { text: string; at: number } | undefined;
  let supersededAt: number | undefined;
  let cutOff = false;

  /** The stored keys win over ours, so that an operator can replace them and two aggregators agree. */
  async function syncOwnKeys(): Promise<Keys> {
    const data = await objects.update('Secret', KEYS_SECRET, async (stored) => {
      if (stored) return {};
      log.info(`${ownKeys ? 'restoring' : 'creating'} the Secret ${KEYS_SECRET}`);
      return encodeKeys(ownKeys ?? (await createKeys()));
    });
    ownKeys = decodeKeys(data);
    return ownKeys;
  }

  async function syncKeys(): Promise<Keys> {
    keys = await (secretName ? readExistingKeys(api, namespace, secretName, syncOwnKeys) : syncOwnKeys());
    return keys;
  }

  /** Undefined where that cannot be told. Agents have other routes, so it is not waited for. */
  function readServiceAddresses(): Promise<string[] | undefined> {
    return api
      .json<Wire<V1Service>>({ path: `/api/v1/namespaces/${namespace}/services/${SERVICE_NAME}` })
      .then((service) => slimService(service).spec.clusterIps)
      .catch((error) => (statusCode(error) === 404 ? [] : undefined));
  }

  /** Only an aggregator that started after us writes a later directory with other addresses. */
  function yieldsTo(stored: Directory | undefined): boolean {
    const isSuccessors =
      credentials !== undefined &&
      stored !== undefined &&
      stored.issuedAtMs > credentials.directory.issuedAtMs &&
      !isDeepStrictEqual(stored.podAddresses, location.podAddresses);
    if (isSuccessors && supersededAt === undefined) log.warn('another aggregator has taken over; writing nothing');
    supersededAt = isSuccessors ? (supersededAt ?? now()) : undefined;
    if (supersededAt !== undefined && now() - supersededAt >= YIELD_MS) supersededAt = undefined;
    return supersededAt !== undefined;
  }

  function warnOfEnd(authority: Keys['authority']): void {
    const text = authorityWarning(authority, now());
    if (!text || (text === warned?.text && now() - warned.at < CA_WARNING_GAP_MS)) return;
    warned = { text, at: now() };
    log.warn(text);
  }

  async function publish({ authority, apiToken }: Keys, addresses: string[] | undefined): Promise<Credentials> {
    warnOfEnd(authority);
    if (server?.issuer !== authority.certificate || now() >= server.renewAt) {
      server = { ...(await issueServerCertificate(authority, now())), issuer: authority.certificate };
    }
    const serviceAddresses = addresses ?? credentials?.directory.serviceAddresses ?? [];
    const content = { ...location, caPem: authority.certificate, serviceAddresses };
    const following = (published?: Directory): Directory => {
      const slowdown = slowdownFor(countNodes?.(), (credentials?.directory ?? published)?.slowdown);
      return nextDirectory({ ...content, slowdown }, [credentials?.directory, published], now());
    };
    let directory = following();
    await objects.update('ConfigMap', DIRECTORY_CONFIG_MAP, (stored): Data => {
      const published = decodeDirectory(stored?.[DIRECTORY_KEY]);
      if (yieldsTo(published)) return {};
      directory = following(published);
      return { [DIRECTORY_KEY]: encodeDirectory(directory) };
    });
    cutOff = false;
    const next = { serverKey: server.key, serverCertificate: server.certificate, apiToken, directory };
    if (!credentials || !isDeepStrictEqual(credentials, next)) credentials = next;
    return credentials;
  }

  async function start(): Promise<Credentials> {
    for (let failures = 1; ; failures += 1) {
      try {
        return await publish(...(await Promise.all([syncKeys(), readServiceAddresses()])));
      } catch (error) {
        if (error instanceof UnusableKeysError || signal.aborted) throw error;
        if (failures % START_FAILURES_PER_LOG_LINE === 1) {
          log.warn({ reason: messageOf(error) }, 'cannot store the keys and the directory yet, so agents must wait');
        }
        await pause(retryDelayMs(error, Math.min(failures, MAX_START_DOUBLINGS)), signal);
      }
    }
  }

  const first = await start();
  return {
    current: () => credentials ?? first,
    isInCharge: () => !cutOff && supersededAt === undefined,
    async recheck() {
      let worked = true;
      const report = (error: unknown): void => {
        worked = false;
        if (!signal.aborted) log.warn({ reason: messageOf(error) }, 'cannot recheck the keys and the directory');
      };
      // A spoilt Secret must not stop the directory from following the keys in memory.
      const [addresses] = await Promise.all([readServiceAddresses(), syncKeys().catch(report)]);
      if (keys)
        await publish(keys, addresses).catch((error) => {
          cutOff = !isDenial(error);
          report(error);
        });
      return worked && addresses !== undefined;
    },
  };
}
