// Walks each resolver model through the measured replies.
import { lookUpHostsFile } from '../resolvers/hosts-file.ts';
import { type Oracle, type Query, simulateLookup } from '../resolvers/lookup.ts';
import type { ResolverName } from '../resolvers/resolv-conf.ts';
import type { ExplainedLookup, MeasuredQuery } from './explanation.ts';

export interface PodFiles {
  resolvConf: string;
  hostsFile: string;
}

export function sameQuery(a: Query, b: Query): boolean {
  return a.name === b.name && a.type === b.type && a.server === b.server;
}

function fromHostsFile(resolver: ResolverName, hostsFile: string, name: string): string[] {
  // Only Go sees past a final dot there, and only in a name that has another.
  return lookUpHostsFile(hostsFile, resolver === 'go' ? name.replace(/(\..+)\.$/, '$1') : name);
}

export function replay(
  resolver: ResolverName,
  files: PodFiles,
  name: string,
  queries: MeasuredQuery[],
): ExplainedLookup {
  const addresses = fromHostsFile(resolver, files.hostsFile, name);
  if (addresses.length > 0)
    return { resolver, result: 'found', addresses, fromHostsFile: true, queries: 0, ms: 0, steps: [] };

  const timesSent = new Map<MeasuredQuery | undefined, number>();
  let guessed = false;
  // A retry gets the next measurement, so that one lost packet costs one timeout and not the lookup.
  const oracle: Oracle = (query) => {
    const measured = queries.find((each) => sameQuery(each, query));
    const sent = timesSent.get(measured) ?? 0;
    timesSent.set(measured, sent + 1);
    const attempt = measured?.attempts[sent] ?? measured?.attempts.at(-1);
    guessed ||= !attempt;
    return attempt ?? { outcome: 'timeout', ms: 0 };
  };
  const lookup = { resolver, ...simulateLookup(resolver, files.resolvConf, name, oracle), fromHostsFile: false };
  return guessed ? { ...lookup, result: 'unknown', addresses: [], foundAs: undefined } : lookup;
}
