import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';

const LOOPBACK_PEERS = ['127.0.0.1', '::1', '::ffff:127.0.0.1'];
const LOOPBACK_HOST = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

export function hasToken(headers: IncomingHttpHeaders, apiToken: string): boolean {
  const offered = [/^Bearer +(\S+)$/i.exec(headers.authorization ?? '')?.[1], headers['x-whydns-token']];
  return offered.some(
    (token) => typeof token === 'string' && token !== '' && timingSafeEqual(digest(token), digest(apiToken)),
  );
}

/**
 * Only `kubectl port-forward` arrives from loopback, and Kubernetes has authorised that. The Host
 * rules out DNS rebinding; the Origin and Sec-Fetch-Site rule out other pages in the user's browser.
 */
export function isPortForward(peerAddress: string | undefined, headers: IncomingHttpHeaders): boolean {
  const { host = '', origin } = headers;
  // Loading a frame is a navigation too, but one that another page can repeat and time unseen.
  const followsLink =
    headers['sec-fetch-mode'] === 'navigate' && (headers['sec-fetch-dest'] ?? 'document') === 'document';
  const foreignPage = ['cross-site', 'same-site'].includes(String(headers['sec-fetch-site'])) && !followsLink;
  const ownOrigin = origin === undefined || origin.toLowerCase() === `http://${host.toLowerCase()}`;
  return LOOPBACK_PEERS.includes(peerAddress ?? '') && LOOPBACK_HOST.test(host) && ownOrigin && !foreignPage;
}
