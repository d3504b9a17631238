// Which backend a path of a host leads to, and which paths are worth a request.
import { memoized } from '../basics/collections.ts';
import type { HostInfo, HostSource } from '../cluster/host-info.ts';
import type { Backend, BackendFault, PathRule } from '../cluster/host-routing.ts';

export const MAX_PAGES = 4;

export interface SourceRule extends PathRule {
  source: HostSource;
}

export const faultOf = ({ state }: Backend): BackendFault | undefined => (state === 'fine' ? undefined : state);

const rulesOf = ({ sources }: HostInfo): SourceRule[] =>
  sources.flatMap((source) => (source.rules ?? []).map((rule) => ({ ...rule, source })));

function covers({ path, exact }: PathRule, asked: string): boolean {
  return exact ? asked === path : `${asked}/`.startsWith(path.replace(/\/?$/, '/'));
}

/** The rule that wins comes first: an exact one, then the longest, then that of an object which is not in doubt. */
export function rulesFor(host: HostInfo, path: string): SourceRule[] {
  return rulesOf(host)
    .filter((rule) => covers(rule, path))
    .sort(
      (a, b) =>
        Number(b.exact ?? false) - Number(a.exact ?? false) ||
        b.path.length - a.path.length ||
        Number(a.source.unadmitted !== undefined) - Number(b.source.unadmitted !== undefined),
    );
}

/** The shortest path to each backend of each object. Those that the objects give reason to doubt come first. */
export const pagesToTest = memoized((host: HostInfo): { path: string; overTls: boolean }[] => {
  const rank = ({ backends, source }: SourceRule): number => (backends.some(faultOf) ? 0 : source.unadmitted ? 1 : 2);
  const byTarget = new Map<string, SourceRule>();
  // With passthrough, the backend may speak anything.
  const rules = rulesOf(host).filter(({ source }) => source.tls !== 'passthrough');
  for (const rule of rules.sort((a, b) => rank(a) - rank(b) || a.path.length - b.path.length)) {
    const target = JSON.stringify([rule.source.uid, rule.backends.map(({ service, port }) => [service, port])]);
    if (!byTarget.has(target) && (rule.backends.length > 0 || rule.source.unadmitted)) byTarget.set(target, rule);
  }
  const byPath = new Map(
    [...byTarget.values()].map(({ path }) => [path, rulesFor(host, path)[0]?.source.tls !== undefined]),
  );
  return [...byPath].map(([path, overTls]) => ({ path, overTls }));
});
