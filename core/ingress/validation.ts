// Replays one fetch of the challenge path under the rules of whoever will make it for real.
import { isIpAddress } from '../basics/names.ts';
import type { Fetch, Hop } from '../probes/observation.ts';
import { isPublicAddress, registryOf } from './public-ca.ts';

export interface Validator {
  name: string;
  maxRedirects: number;
  follows303: boolean;
  /** Follows redirects only to public names and addresses, on ports 80 and 443. */
  publicOnly: boolean;
  trimsBody: boolean;
  maxBodyBytes: number;
}

export const SELF_CHECK: Validator = {
  name: "cert-manager's self check",
  maxRedirects: 9,
  follows303: true,
  publicOnly: false,
  trimsBody: false,
  maxBodyBytes: Number.POSITIVE_INFINITY,
};

/** As Pebble does it, except that Pebble trims no spaces. RFC 8555 has a CA trim all whitespace. */
export const PRIVATE_CA: Validator = { ...SELF_CHECK, name: "the CA's validation", trimsBody: true };

/** As Let's Encrypt does it. */
export const PUBLIC_CA: Validator = {
  ...PRIVATE_CA,
  maxRedirects: 11,
  follows303: false,
  publicOnly: true,
  maxBodyBytes: 127,
};

export type Problem = 'unreachable' | 'proxy-protocol' | 'redirect' | 'loop' | 'blocked' | 'unrouted';

/** `why` continues a sentence about the request. */
export type Validation = { result: 'passes' } | { result: 'unknown' | Problem; why: string };

const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_PUBLIC_PATH_BYTES = 2000;
const LOGIN_URL = /(^|[^a-z])(log-?[io]n|sign[-_]?in|oauth2?|sso|saml|oidc|authorize|auth)([^a-z]|$)/i;

const parseUrl = (text: string): URL | undefined => (URL.canParse(text) ? new URL(text) : undefined);

export function keepsPath({ hops }: Fetch): boolean {
  const path = parseUrl(hops[0]?.url ?? '')?.pathname;
  return hops.every(({ location }) => location === '' || parseUrl(location)?.pathname === path);
}

/** Where the redirects leave the challenge path for what looks like a login. */
function loginTarget({ hops }: Fetch): string | undefined {
  const first = parseUrl(hops[0]?.url ?? '');
  return hops
    .map(({ location }) => parseUrl(location))
    .find((url) => {
      if (!url || url.pathname === first?.pathname) return false;
      return LOGIN_URL.test(url.pathname) || (url.hostname !== first?.hostname && LOGIN_URL.test(url.hostname));
    })?.href;
}

function refusedByPublicCa(location: string): string | undefined {
  const url = parseUrl(location);
  if (!url) return undefined;
  const host = url.hostname.replace(/^\[|\]$/g, '');
  if (!['', '80', '443'].includes(url.port)) return `port ${url.port}`;
  if (isIpAddress(host) ? !isPublicAddress(host) : !registryOf(host.replace(/\.$/, '')))
    return `${host}, which is not public`;
  return url.pathname.length > MAX_PUBLIC_PATH_BYTES ? `a path of over ${MAX_PUBLIC_PATH_BYTES} bytes` : undefined;
}

/** A hop to another name that is private in the pods' view. What it is in public was not asked. */
function privateDetour({ hops }: Fetch): Hop | undefined {
  const host = parseUrl(hops[0]?.url ?? '')?.hostname;
  return hops.find(({ url, address }) => parseUrl(url)?.hostname !== host && !isPublicAddress(address));
}

export function describeSilence({ ending, connected, detail }: Hop): string {
  if (connected)
    return ending === 'timeout' ? 'no response in time' : `no valid response${detail ? ` (${detail})` : ''}`;
  return ending === 'refused' ? 'connection refused' : ending === 'timeout' ? 'connection timed out' : 'no route';
}

/** A CA waits longer for a response than a probe does. */
export function ranOutOfTime({ ending, connected }: Hop): boolean {
  return !ending || (connected && ending === 'timeout');
}

function withoutResponse(fetch: Fetch, last: Hop): Validation {
  if (ranOutOfTime(last)) return { result: 'unknown', why: 'got no response within the time of a probe' };
  if (fetch.hops.length === 1) return { result: 'unreachable', why: `fails: ${describeSilence(last)}` };
  return { result: 'redirect', why: `is redirected to ${last.url}, which fails: ${describeSilence(last)}` };
}

function withResponse(fetch: Fetch, last: Hop, validator: Validator): Validation {
  const redirected = fetch.hops.length > 1;
  if (last.status === 200 && last.body !== 'other') {
    if (last.body === 'exact' || (validator.trimsBody && last.bodyBytes <= validator.maxBodyBytes))
      return { result: 'passes' };
    return { result: 'unrouted', why: 'gets the key with trailing whitespace' };
  }
  if (last.status === 401 || last.status === 403) return { result: 'blocked', why: `gets ${last.status}` };
  if (last.loginForm) return { result: 'blocked', why: 'gets a login page' };
  const got = last.status === 200 ? 'a body that is not the key' : String(last.status);
  if (!redirected) return { result: 'unrouted', why: `gets ${got}` };
  return {
    result: 'redirect',
    why: `is redirected to ${last.url}, which ${keepsPath(fetch) ? '' : 'loses the path and '}gives ${got}`,
  };
}

function byEnd(fetch: Fetch, last: Hop, validator: Validator): Validation {
  const broken = (what: string): Validation => ({
    result: 'redirect',
    why: `is redirected to ${last.location || 'nowhere'}, ${what}`,
  });
  const unknown = (what: string): Validation => ({
    result: 'unknown',
    why: `is redirected to ${last.location}, ${what}`,
  });
  switch (fetch.end) {
    case 'response':
      return withResponse(fetch, last, validator);
    case 'no-response':
      return withoutResponse(fetch, last);
    case 'loop':
      return { result: 'loop', why: `is redirected in a loop, back to ${last.location}` };
    case 'invalid-location':
      return broken('which is no http or https URL');
    case 'no-such-host':
      return broken('whose name has no address');
    case 'forbidden-address':
      return broken('which is a loopback, link-local or metadata address');
    case 'other-port':
      return unknown('and whydns follows only to ports 80 and 443');
    case 'private-address':
      return unknown('a private address that whydns is not allowed to follow');
    default:
      return unknown('which could not be followed');
  }
}

export function validate(fetch: Fetch, validator: Validator): Validation {
  const last = fetch.hops.at(-1);
  if (!last) return { result: 'unreachable', why: 'would go to a loopback, link-local or metadata address' };
  if (fetch.worksWithProxyLine)
    return { result: 'proxy-protocol', why: 'is answered only after a PROXY protocol line' };

  const end = byEnd(fetch, last, validator);
  const login = end.result === 'passes' ? undefined : loginTarget(fetch);
  if (login) return { result: 'blocked', why: `is redirected to a login at ${login}` };
  if (end.result === 'loop') return end;

  for (const [index, { status, location }] of fetch.hops.entries()) {
    if (!REDIRECTS.includes(status)) break;
    if (status === 303 && !validator.follows303)
      return { result: 'redirect', why: 'gets a 303, which the CA does not follow' };
    if (index >= validator.maxRedirects)
      return { result: 'redirect', why: `is redirected over ${validator.maxRedirects} times` };
    const refused = validator.publicOnly && refusedByPublicCa(location);
    if (refused) return { result: 'redirect', why: `is redirected to ${refused}, where a public CA does not follow` };
  }
  const inside = validator.publicOnly && end.result === 'passes' && privateDetour(fetch);
  if (!inside) return end;
  return {
    result: 'unknown',
    why: `is redirected to ${inside.url}, which pods find at the private address ${inside.address}; a public CA needs a public one`,
  };
}
