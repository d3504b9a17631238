// Requests a few of a host's own paths, to see whether a controller and a backend answer them.
import { create } from '@bufbuild/protobuf';
import {
  type Fetch,
  type Hop,
  type HostProbe,
  type Page,
  PageSchema,
  Reason,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { HostContext } from './context.ts';
import { resolveLocation } from './redirects.ts';
import { type Exchange, MAX_URL_LENGTH, request } from './request.ts';
import { REDIRECT_STATUSES, type Reading } from './response.ts';

const MAX_REDIRECTS = 2;
/** What a default backend answers. OpenShift's router and HAProxy give the second. */
const DEFAULT_STATUSES = [404, 503];
/** No object can claim it, so the controller's default backend answers. */
const UNKNOWN_HOST = 'whydns-probe.invalid';
/** The size of these tells a proxy's or a TLS server's fixed text from an application's page. */
const MEASURED_STATUSES = [...DEFAULT_STATUSES, 400, 500];
const READING: Reading = { purpose: 'backend check', readsBody: (status) => MEASURED_STATUSES.includes(status) };

async function fetchPage(context: HostContext, address: string, path: string, overTls: boolean): Promise<Page> {
  const get = (url: URL): Promise<Exchange> => request(context, { url, address, expectedBody: '', reading: READING });
  const urlOf = (secure: boolean): URL => new URL(`${secure ? 'https' : 'http'}://${context.host}${path}`);
  let url = urlOf(overTls);
  let { hop, location } = await get(url);
  // A load balancer may end TLS for an object that asks for none, and a handshake may fail until a certificate comes.
  if (!hop.connected || (overTls && hop.reason === Reason.MALFORMED)) {
    url = urlOf(!overTls);
    ({ hop, location } = await get(url));
  }
  const hops: Hop[] = [hop];
  while (REDIRECT_STATUSES.includes(hop.status) && hops.length <= MAX_REDIRECTS) {
    const next = resolveLocation(location, url);
    // Only the host's own backends matter. A query may carry a login's state, which is not ours to replay.
    if (!next || !/^https?:$/.test(next.protocol) || next.host !== context.host || next.search) break;
    hop.location = next.href.slice(0, MAX_URL_LENGTH);
    url = next;
    ({ hop, location } = await get(url));
    hops.push(hop);
  }
  const stranger = DEFAULT_STATUSES.includes(hop.status)
    ? await get(Object.assign(new URL(url), { hostname: UNKNOWN_HOST }))
    : undefined;
  return create(PageSchema, { hops, unknownHost: stranger?.hop });
}

/** At the first address that took a connection, which has therefore passed the guard. */
export async function fetchPages(context: HostContext, spec: HostProbe, fetches: Fetch[]): Promise<Page[]> {
  const open = fetches.find(({ hops, port443 }) => hops[0]?.connected || port443 === Reason.ANSWERED);
  if (!open) return [];
  const onlyTls = !open.hops[0]?.connected;
  return Promise.all(spec.pages.map(({ path, overTls }) => fetchPage(context, open.address, path, overTls || onlyTls)));
}
