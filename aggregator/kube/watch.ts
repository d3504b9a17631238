import type { KubernetesObject, V1Status } from '@kubernetes/client-node';
import type { Logger } from 'pino';
import { ApiError, messageOf, statusCode } from '../../core/api/api-error.ts';
import { type Collection, type CollectionState, NOT_INSTALLED } from '../inventory/objects/collection.ts';
import { isSame } from '../inventory/objects/unchanged.ts';
import type { Wire } from '../inventory/objects/wire.ts';
import type { ApiClient } from './api-client.ts';
import { lines } from './lines.ts';
import { isDenial, pause, retryDelayMs } from './retry.ts';

const PAGE_SIZE = 200;
const PAGE_TIMEOUT_MS = 30_000;
/** Kubernetes itself supports 150,000 pods. */
const MAX_OBJECTS = 200_000;
/** etcd holds objects of up to 1.5 MiB, and JSON is wordier. */
const MAX_EVENT_BYTES = 8 << 20;
/** The server is asked to end each watch this soon, so one that outlasts it by a quarter is dead. */
const WATCH_SECONDS = 24;
/** A watch that ends sooner than this has not shown that all is well again. */
const STEADY_MS = 1000;
/** An API server that is starting denies everything for a moment. */
const DENIALS_FOR_GAP = 3;

type ApiObject = Wire<KubernetesObject>;
type ListMetadata = { resourceVersion?: string; continue?: string };

export interface Resource<Raw, T> {
  /** Such as `/apis/networking.k8s.io/v1/ingresses`. */
  path: string;
  selectors?: { labelSelector?: string; fieldSelector?: string };
  /** Smaller for a type whose objects can be large. */
  pageSize?: number;
  /** Shows its first list page by page, so that no one join has to take all of it in. */
  gradual?: boolean;
  /** What to keep of an object, or undefined for nothing. If it throws, that one object is left out. */
  slim(object: Raw, previous: T | undefined): T | undefined;
}

export interface WatchContext {
  api: ApiClient;
  log: Logger;
  signal: AbortSignal;
  watchSeconds?: number;
  maxObjects?: number;
}

/** Lists, then watches, until the signal. Whatever fails, the last good copies stay. */
export function watch<Raw extends ApiObject, T>(resource: Resource<Raw, T>, context: WatchContext): Collection<T> {
  const { api, signal, watchSeconds = WATCH_SECONDS, maxObjects = MAX_OBJECTS } = context;
  const log = context.log.child({ resource: resource.path });
  const state: CollectionState = { listed: false };
  let copies = new Map<string, T>();
  let items: T[] | undefined;
  /** Undefined when a list is due. */
  let version: string | undefined;
  let overfull = false;
  let oddObjects = 0;

  const pathWith = (query: Record<string, string>): string =>
    `${resource.path}?${new URLSearchParams({ ...resource.selectors, ...query })}`;

  function skip(object: string, reason: string): void {
    oddObjects += 1;
    // At each power of two, so that an odd object that keeps changing cannot fill the log.
    if (Number.isInteger(Math.log2(oddObjects))) log.warn({ object, reason, oddObjects }, 'left out an object');
  }

  /** Says whether that changed `target`. */
  function put(target: Map<string, T>, object: Raw): boolean {
    const key = keyOf(object);
    const previous = copies.get(key);
    let copy: T | undefined;
    try {
      copy = resource.slim(object, previous);
    } catch (error) {
      skip(key, messageOf(error));
    }
    if (copy === undefined) return target.delete(key);
    if (target.size >= maxObjects && !target.has(key)) {
      overfull = true;
      return false;
    }
    const same = previous !== undefined && isSame(previous, copy);
    target.set(key, same ? previous : copy);
    return !same;
  }

  function replaceAll(next: Map<string, T>): void {
    if (next.size !== copies.size || [...next].some(([key, copy]) => copies.get(key) !== copy)) items = undefined;
    copies = next;
  }

  async function list(): Promise<string> {
    const next = new Map<string, T>();
    let metadata: ListMetadata = {};
    overfull = false;
    const shown = resource.gradual && !state.listed;
    if (shown) replaceAll(next);
    do {
      const limit = String(resource.pageSize ?? PAGE_SIZE);
      const page = await api.json<{ metadata: ListMetadata; items: Raw[] | null }>({
        path: pathWith({ limit, ...(metadata.continue && { continue: metadata.continue }) }),
        timeoutMs: PAGE_TIMEOUT_MS,
      });
      for (const object of page.items ?? []) if (put(next, object) && shown) items = undefined;
      metadata = page.metadata;
    } while (metadata.continue);
    if (!metadata.resourceVersion) throw new Error('the list has no resourceVersion');
    replaceAll(next);
    state.listed = true;
    return metadata.resourceVersion;
  }

  function handle(line: string | undefined): void {
    const event = parseEvent<Raw>(line);
    if (!event) {
      skip('unknown', `a watch event is not JSON, or is over ${MAX_EVENT_BYTES} bytes`);
      return;
    }
    const { type, object } = event;
    if (type === 'ERROR') throw new ApiError((object as V1Status).code ?? 500, object as V1Status);
    if (type === 'DELETED' && copies.delete(keyOf(object))) items = undefined;
    if ((type === 'ADDED' || type === 'MODIFIED') && put(copies, object)) items = undefined;
    version = object.metadata?.resourceVersion ?? version;
  }

  function follow(resourceVersion: string): Promise<void> {
    const query = { watch: 'true', allowWatchBookmarks: 'true', timeoutSeconds: String(watchSeconds), resourceVersion };
    return api.stream({ path: pathWith(query), timeoutMs: watchSeconds * 1250 }, async (response) => {
      if (state.brokenSince !== undefined) log.info('watching again');
      state.brokenSince = undefined;
      state.gap = undefined;
      for await (const line of lines(response, MAX_EVENT_BYTES)) handle(line);
    });
  }

  function recordFailure(error: unknown, failures: number): void {
    state.brokenSince ??= Date.now();
    const isNormal = isExpired(error) || statusCode(error) === 404;
    if (failures === 1) log[isNormal ? 'debug' : 'warn']({ reason: messageOf(error) }, 'cannot watch');
    if (isExpired(error)) version = undefined;
    if (!isDenial(error) || failures < DENIALS_FOR_GAP) return;
    version = undefined;
    state.gap = error.code === 404 ? NOT_INSTALLED : error.message;
    if (error.code === 404) replaceAll(new Map());
  }

  async function run(): Promise<void> {
    let failures = 0;
    let lastCode: number | undefined;
    while (!signal.aborted) {
      let watchedAt = Number.POSITIVE_INFINITY;
      try {
        version ??= await list();
        watchedAt = performance.now();
        await follow(version);
        failures = 0;
        await pause(Math.max(0, watchedAt + STEADY_MS - performance.now()), signal);
      } catch (error) {
        if (signal.aborted) return;
        const wasSteady = state.brokenSince === undefined && performance.now() - watchedAt > STEADY_MS;
        failures = wasSteady || statusCode(error) !== lastCode ? 1 : failures + 1;
        lastCode = statusCode(error);
        recordFailure(error, failures);
        await pause(retryDelayMs(error, failures), signal);
      }
    }
  }

  void run();
  return {
    items: () => (items ??= [...copies.values()]),
    state: () => ({ ...state, gap: state.gap ?? (overfull ? `more than ${maxObjects} objects` : undefined) }),
  };
}

function keyOf(object: ApiObject | null): string {
  return `${object?.metadata?.namespace ?? ''}/${object?.metadata?.name}`;
}

function parseEvent<Raw>(line: string | undefined): { type: string; object: Raw } | undefined {
  try {
    const event = JSON.parse(line ?? '');
    return event.object ? event : undefined;
  } catch {
    return undefined;
  }
}

/** Our version is too old for the server or, after etcd was restored from a backup, too new. */
function isExpired(error: unknown): boolean {
  return error instanceof ApiError && (error.code === 410 || /too large resource version/i.test(error.message));
}
