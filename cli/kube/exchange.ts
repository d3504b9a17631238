// One HTTP request and its JSON answer, over whatever connection the options give.
import { request as httpRequest, type IncomingMessage } from 'node:http';
import { request as httpsRequest, type RequestOptions } from 'node:https';
import { ApiError, messageOf, NoAnswerError } from '../../core/api/api-error.ts';
import { duration } from '../../core/basics/words.ts';

/** Room for the list of nodes of a cluster of several thousand nodes. */
export const MAX_ANSWER_BYTES = 256 << 20;

export interface Call {
  path: string;
  /** Makes it a POST. */
  body?: object;
  /** In place of POST. */
  method?: 'PATCH' | 'DELETE';
  headers?: Record<string, string>;
  /** For all of it: connecting, waiting and reading. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Reads the body of a success, in place of parsing it whole. */
  read?(body: AsyncIterable<Buffer>): Promise<unknown>;
}

/** The aggregator itself answered, and refused. */
export class Refusal extends ApiError {}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export async function readAnswer<T>(response: IncomingMessage): Promise<T> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of response) {
    bytes += chunk.length;
    if (bytes > MAX_ANSWER_BYTES) throw new Error(`the answer is over ${MAX_ANSWER_BYTES >> 20} MiB`);
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  const value = parse(text) as { error?: unknown; message?: string } | undefined;
  const code = response.statusCode ?? 0;
  if (code >= 200 && code < 300) {
    if (typeof value === 'object' && value !== null) return value as T;
    throw new Error('the answer is not JSON');
  }
  if (code === 407) throw new Error('the proxy refused the request with HTTP 407');
  if (typeof value?.error === 'string') throw new Refusal(code, { message: value.error });
  throw new ApiError(code, { message: value?.message ?? text.trim() });
}

/** Rejects with NoAnswerError when the time is up, and tells `work` to stop. */
export async function within<T>(
  timeoutMs: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const call = new AbortController();
  const end = (): void => call.abort();
  const timer = setTimeout(() => call.abort(new NoAnswerError(`no answer within ${duration(timeoutMs)}`)), timeoutMs);
  outer?.addEventListener('abort', end);
  try {
    return await new Promise<T>((resolve, reject) => {
      call.signal.addEventListener('abort', () => reject(call.signal.reason));
      work(call.signal).then(resolve, reject);
    });
  } finally {
    clearTimeout(timer);
    outer?.removeEventListener('abort', end);
  }
}

export async function exchange<T>(
  url: URL,
  options: RequestOptions,
  { body, method, headers, signal, read }: Call,
): Promise<T> {
  const request = url.protocol === 'https:' ? httpsRequest : httpRequest;
  const text = body && JSON.stringify(body);
  // Without a length, Node sends the body of a DELETE unframed.
  const framing = text && { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) };
  const all = { accept: 'application/json', ...framing, ...headers };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request(
      url,
      { ...options, method: method ?? (body ? 'POST' : 'GET'), headers: { ...options.headers, ...all }, signal },
      resolve,
    )
      .on('error', reject)
      .end(text);
  });
  return read && response.statusCode === 200 ? (read(response) as Promise<T>) : readAnswer(response);
}

/** Node gives no message of its own where every address of a name has failed. */
export function reasonOf(error: unknown): string {
  return error instanceof AggregateError ? error.errors.map(messageOf).join('; ') : messageOf(error);
}
