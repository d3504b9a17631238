// The paths of an Ingress or route and the Services behind them, cut down to what a request can test.
import { addTo } from '../../../core/basics/collections.ts';
import type { BackendRef, PathRule } from '../../../core/cluster/host-routing.ts';
import { textOf } from './objects.ts';

export type RuleRecord = PathRule<BackendRef>;

export const MAX_RULES = 32;
const MAX_BACKENDS = 4;
const MAX_PATH_LENGTH = 200;
/** Findings put these names into commands, and no Service or namespace can have another. */
const OBJECT_NAME = /^[a-z0-9][a-z0-9.-]{0,252}$/i;
const LITERAL_START = /^\/(?:[\w~%/-]|\.(?![*+]))*/;

export function backendRef(namespace: unknown, service: unknown, port: unknown): BackendRef[] {
  const isName = (name: unknown): name is string => typeof name === 'string' && OBJECT_NAME.test(name);
  if (!isName(namespace) || !isName(service)) return [];
  return [{ namespace, service, port: typeof port === 'number' ? port : textOf(port) }];
}

/** A rule with no backend is kept, since it still takes its requests away from shorter ones. */
export function ruleOf(pattern: unknown, exact: boolean, backends: BackendRef[]): RuleRecord[] {
  const path = LITERAL_START.exec(textOf(pattern)?.replace(/^\^/, '') ?? '/')?.[0];
  if (!path || path.length > MAX_PATH_LENGTH) return [];
  return [{ path, exact: exact || undefined, backends: backends.slice(0, MAX_BACKENDS) }];
}

export function rulesByHost(entries: [host: string | undefined, rules: RuleRecord[]][]): Map<string, RuleRecord[]> {
  const byHost = new Map<string, RuleRecord[]>();
  for (const [host, rules] of entries) {
    for (const rule of rules) if (host && (byHost.get(host)?.length ?? 0) < MAX_RULES) addTo(byHost, host, rule);
  }
  return byHost;
}
