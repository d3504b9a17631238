// Posts to the receiver. Its URL is a secret, so no error's own text ever leaves this file.
import { readFile } from 'node:fs/promises';
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { VERSION } from '../../proto/version.ts';
import type { Addresses } from './addresses.ts';

const TIMEOUT_MS = 10_000;
const MAX_URL_LENGTH = 8192;
// The other statuses from 300 to 499 say that the same request will never pass.
const PASSING_REFUSALS = [408, 425, 429];

/** `reason` is safe to log. */
export type Setback = { reason: string; isFinal?: boolean; retryAfterMs?: number };

export interface Webhook {
  /** Reads the URL and looks up its host, so that the address is known before an outage. */
  prepare(): Promise<Setback | undefined>;
  post(body: string, signal: AbortSignal): Promise<Setback | undefined>;
}

type Target = { url: URL; addresses: string[] };

function judge({ statusCode = 0, headers }: IncomingMessage): Setback | undefined {
  if (statusCode >= 200 && statusCode < 300) return undefined;
  return {
    reason: `the receiver answered ${statusCode}`,
    isFinal: statusCode < 500 && !PASSING_REFUSALS.includes(statusCode),
    retryAfterMs: 1000 * Number(headers['retry-after']) || 0,
  };
}

function send({ url, addresses }: Target, body: string, signal: AbortSignal): Promise<IncomingMessage> {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_host, _options, done) => process.nextTick(done, null, all);
  const headers = { 'content-type': 'application/json', 'user-agent': `whydns/${VERSION}` };
  const options = { method: 'POST', headers, lookup, autoSelectFamily: true, agent: false, signal };
  return new Promise((resolve, reject) => {
    (url.protocol === 'https:' ? httpsRequest : httpRequest)(url, options, resolve).on('error', reject).end(body);
  });
}

/** The file is read each time, so a changed Secret needs no restart. */
export function createWebhook(urlFile: string, addresses: Addresses): Webhook {
  async function find(): Promise<Target | Setback> {
    const text = (await readFile(urlFile, 'utf8').catch(() => '')).trim().replace(/^(["'])(.*)\1$/, '$2');
    if (!text) return { reason: "the webhook's Secret is missing, or lacks the key that the chart names" };
    if (!/^https?:\/\/\S+$/i.test(text) || text.length > MAX_URL_LENGTH || !URL.canParse(text))
      return { reason: "the webhook's Secret must hold one http or https URL, and nothing else" };
    const url = new URL(text);
    const found = await addresses.of(url.hostname.replace(/^\[|\]$/g, ''));
    if (found.length > 0) return { url, addresses: found };
    return { reason: "the receiver's name does not resolve at the node's resolver, and is no NAME.NAMESPACE.svc" };
  }

  return {
    prepare: () => find().then((target) => ('reason' in target ? target : undefined)),
    async post(body, stopped) {
      const target = await find();
      if ('reason' in target) return target;
      const timeout = AbortSignal.timeout(TIMEOUT_MS);
      try {
        const response = await send(target, body, AbortSignal.any([stopped, timeout]));
        response.destroy();
        return judge(response);
      } catch (error) {
        const code = /^[A-Z_0-9]+$/.exec(String((error as NodeJS.ErrnoException).code))?.[0] ?? 'an unknown error';
        return { reason: timeout.aborted ? 'the receiver did not answer in time' : `the request failed with ${code}` };
      }
    },
  };
}
