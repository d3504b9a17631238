import { isIP } from 'node:net';
import { create } from '@bufbuild/protobuf';
import {
  type Fetch,
  FetchEnd,
  FetchSchema,
  type Hop,
  type Lookup,
  Reason,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { HTTP_PORT, HTTPS_PORT } from './connect.ts';
import type { HostContext } from './context.ts';
import { canonical, classify, isListed } from './guard.ts';
import { isDenial } from './lookup.ts';
import { hostOf, MAX_URL_LENGTH, portOf, request } from './request.ts';
import { CHALLENGE, REDIRECT_STATUSES } from './response.ts';

const MAX_REDIRECTS = 12;
const BAD_REQUEST = 400;

export interface FetchPlan {
  url: URL;
  expectedBody: string;
  /** Set for a repeat in another client's name. */
  userAgent?: string;
  allowedRanges: readonly string[];
  /** The host's and the ingress's own. Awaited only for a redirect to a private address. */
  knownAddresses: Promise<string[]>;
  /** Gives the same answer for a name throughout the probe. */
  resolve(name: string): Promise<Lookup>;
}

/** Without credentials, which are neither sent nor reported, and without a fragment, which is never sent. */
export function resolveLocation(location: string | undefined, base: URL): URL | undefined {
  if (!location || !URL.canParse(location, base.href)) return undefined;
  return Object.assign(new URL(location, base), { username: '', password: '', hash: '' });
}

function whyNotFollow(next: URL, asked: readonly string[]): FetchEnd | undefined {
  if (next.protocol !== 'http:' && next.protocol !== 'https:') return FetchEnd.INVALID_LOCATION;
  if (asked.includes(next.href)) return FetchEnd.LOOP;
  if (asked.length > MAX_REDIRECTS) return FetchEnd.TOO_MANY;
  return [HTTP_PORT, HTTPS_PORT].includes(portOf(next)) ? undefined : FetchEnd.OTHER_PORT;
}

/** Where a redirect may go. The URL parser has already turned decimal, octal and hex hosts into plain literals. */
async function addressFor(host: string, plan: FetchPlan, first: string): Promise<string | FetchEnd> {
  if (host === hostOf(plan.url)) return first;
  let addresses = [host];
  if (!isIP(host)) {
    const lookup = await plan.resolve(host);
    if (lookup.addresses.length === 0) return isDenial(lookup) ? FetchEnd.NO_SUCH_HOST : FetchEnd.LOOKUP_FAILED;
    // The family that has just worked comes first.
    addresses = lookup.addresses.toSorted((a, b) => Number(isIP(b) === isIP(first)) - Number(isIP(a) === isIP(first)));
  }
  const candidates = addresses.filter((address) => classify(address) !== 'forbidden').map(canonical);
  for (const address of candidates) {
    if (classify(address) === 'public' || isListed(address, [first, ...plan.allowedRanges])) return address;
    if (isListed(address, await plan.knownAddresses)) return address;
  }
  return candidates.length > 0 ? FetchEnd.PRIVATE_ADDRESS : FetchEnd.FORBIDDEN_ADDRESS;
}

function wasUnderstood({ reason, status }: Hop): boolean {
  return reason === Reason.ANSWERED && status !== BAD_REQUEST;
}

/** Requests the URL at one address, and follows its redirects by hand. */
export async function fetchAt(context: HostContext, plan: FetchPlan, first: string): Promise<Fetch> {
  const fetch = create(FetchSchema, { address: first });
  if (classify(first) === 'forbidden') return { ...fetch, end: FetchEnd.FORBIDDEN_ADDRESS };
  const asked: string[] = [];
  const reading = { ...CHALLENGE, userAgent: plan.userAgent };
  let spec = { url: plan.url, address: first, expectedBody: plan.expectedBody, reading };
  for (;;) {
    const isFirst = asked.length === 0;
    asked.push(spec.url.href);
    const { hop, location, port443 } = await request(context, { ...spec, alsoTry443: isFirst });
    fetch.hops.push(hop);
    if (port443 !== undefined) fetch.port443 = port443;
    if (isFirst && !plan.userAgent && hop.connected && !wasUnderstood(hop)) {
      fetch.worksWithProxyLine = wasUnderstood((await request(context, { ...spec, withProxyLine: true })).hop);
    }
    if (hop.reason !== Reason.ANSWERED) return { ...fetch, end: FetchEnd.NO_RESPONSE };
    const url = resolveLocation(location, spec.url);
    hop.location = (url?.href ?? location ?? '').slice(0, MAX_URL_LENGTH);
    if (!REDIRECT_STATUSES.includes(hop.status)) return { ...fetch, end: FetchEnd.RESPONSE };
    if (!url) return { ...fetch, end: FetchEnd.INVALID_LOCATION };
    const next = whyNotFollow(url, asked) ?? (await addressFor(hostOf(url), plan, first));
    if (typeof next !== 'string') return { ...fetch, end: next };
    spec = { ...spec, url, address: next };
  }
}
