import { isIP } from 'node:net';
import { CachePolicy, type Dns01Probe, type HostProbe } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { isSendableName } from '../dns-query.ts';
import { type Failure, localError, unsupported } from '../outcome.ts';
import { plainName } from './names.ts';
import { MAX_URL_LENGTH } from './request.ts';

const POLICIES: readonly CachePolicy[] = [CachePolicy.ALWAYS, CachePolicy.UNLESS_DENIED, CachePolicy.IF_KNOWN];
const MAX_START_ZONES = 32;
const MAX_ENTRIES = [
  ['searchNames', 32],
  ['startZones', MAX_START_ZONES],
  ['otherResolvers', 16],
  ['caaNames', 32],
  ['ownAddresses', 64],
  ['allowedRanges', 256],
  ['pages', 4],
] as const;

function isValidDns01({ record, startZones }: Dns01Probe): boolean {
  return record.startsWith('_acme-challenge.') && startZones.length <= MAX_START_ZONES;
}

/** Why the probe cannot be run, if it cannot. */
export function checkSpec(spec: HostProbe): Failure | undefined {
  const { name, path } = spec;
  if (!POLICIES.includes(spec.cachePolicy)) return unsupported(`cache policy ${spec.cachePolicy}`);
  const host = plainName(name);
  if (!host || !isSendableName(host)) return localError(`not a valid DNS name: ${JSON.stringify(name)}`);
  for (const [list, limit] of MAX_ENTRIES) if (spec[list].length > limit) return localError(`over ${limit} ${list}`);
  const resolver = spec.otherResolvers.find(({ address, port }) => !isIP(address) || port < 1 || port > 65_535);
  if (resolver) return localError(`not a resolver: ${JSON.stringify(resolver.address)}, port ${resolver.port}`);
  if (spec.dns01 && !isValidDns01(spec.dns01))
    return localError(`not a DNS-01 record: ${JSON.stringify(spec.dns01.record)}`);
  const paths = [...(path ? [path] : []), ...spec.pages.map((page) => page.path)];
  return paths.map((each) => checkUrl(host, each)).find(Boolean);
}

function checkUrl(host: string, path: string): Failure | undefined {
  // A name that holds `@`, `/` or `:` would make the URL say something else.
  const url = `http://${host}${path}`;
  const valid =
    path.startsWith('/') && url.length <= MAX_URL_LENGTH && URL.canParse(url) && new URL(url).hostname === host;
  return valid ? undefined : localError(`not a valid URL: ${JSON.stringify(url)}`);
}
