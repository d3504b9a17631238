// The shape of config.yaml. Messages are written to follow the key's name.
import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';
import { readDuration } from '../../core/basics/duration.ts';
import { DAY_MS, readExpiry } from '../../core/basics/expiry.ts';
import { isDnsName, normalizeName } from '../../core/basics/names.ts';
import type { Target } from '../../core/cluster/settings.ts';
import { CAUSES } from '../../core/findings/catalogue.ts';
import { canonical } from '../inventory/objects/wire.ts';
import { RECORD_FORMS } from './records.ts';

const RECORD_TYPES = ['A', 'AAAA', 'CNAME', 'SRV', 'PTR', 'TXT'] as const;

/** A problem is quoted in reports, Events and bundles, so what may be a URL's password or token is left out. */
function quote(input: unknown): string {
  if (input === undefined) return 'missing';
  if (input === null || input === '') return 'empty';
  if (typeof input === 'object') return Array.isArray(input) ? 'a list' : 'a set of keys';
  const shown = typeof input === 'string' ? input.replace(/^(\w+:\/\/)?.*@/s, '$1…@').replace(/\?.*/s, '?…') : input;
  return JSON.stringify(shown).slice(0, 80);
}

/** Text that `read` turns into a value, or into undefined if it is not what is expected. */
function text<T>(expected: string, read: (text: string) => T | undefined): z.ZodType<T, unknown> {
  return z.unknown().transform((input, context) => {
    const value = ['string', 'number', 'boolean'].includes(typeof input) ? read(String(input).trim()) : undefined;
    if (value !== undefined) return value;
    context.addIssue({ code: 'custom', message: `must be ${expected}, but is ${quote(input)}` });
    return z.NEVER;
  });
}

function listOf<T>(item: z.ZodType<T, unknown>, limit: number): z.ZodOptional<z.ZodType<T[], unknown>> {
  return z.array(item, 'must be a list').max(limit, `may have at most ${limit} entries`).optional();
}

/** Two entries for one probe would keep overwriting each other's results. */
function listOfDistinct<T>(
  item: z.ZodType<T, unknown>,
  limit: number,
  keyOf: (entry: T) => string,
): z.ZodOptional<z.ZodType<T[], unknown>> {
  return listOf(item, limit)
    .transform((entries = [], context) => {
      const keys = entries.map(keyOf);
      const repeat = keys.findIndex((key, index) => keys.indexOf(key) < index);
      if (repeat >= 0) context.addIssue({ code: 'custom', path: [repeat], message: `repeats ${keys[repeat]}` });
      return entries;
    })
    .optional();
}

function strictSection<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: ({ code }) =>
      code === 'unrecognized_keys'
        ? `is not a known key; here they are ${Object.keys(shape).join(', ')}`
        : 'must hold keys and values',
  });
}

function withoutEmptyKeys(input: unknown): unknown {
  if (typeof input !== 'object' || input === null || Array.isArray(input)) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}

/** A key with nothing after it, as when its entries are commented out, counts as left out. */
function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodType<z.output<z.ZodObject<Shape, z.core.$strict>>, unknown> {
  return z.preprocess(withoutEmptyKeys, strictSection(shape));
}

function duration(range: string, minMs: number, maxMs: number): z.ZodOptional<z.ZodType<number, unknown>> {
  return text(`a time in ms, s, m or h, from ${range}`, (value) => {
    const ms = Math.round(readDuration(value) ?? Number.NaN);
    return ms >= minMs && ms <= maxMs ? ms : undefined;
  }).optional();
}

const flag = text('true or false', (value) =>
  /^(true|false)$/i.test(value) ? /^t/i.test(value) : undefined,
).optional();
const name = text('a DNS name', (value) => (isIP(value) ? undefined : normalizeName(value)));
const label = (what: string): z.ZodType<string, unknown> =>
  text(what, (value) => (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/i.test(value) ? value.toLowerCase() : undefined));
const address = text('an IP address', (value) => (isIP(value) ? canonical(value) : undefined));

function readTcp(value: string): Target | undefined {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+)):(\d{1,5})$/.exec(value) ?? [];
  const typed = bracketed ?? plain ?? '';
  const host = isIP(typed) ? canonical(typed) : normalizeName(typed);
  if (!host || Number(port) < 1 || Number(port) > 65_535) return undefined;
  return { label: host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`, host, port: Number(port) };
}

function readHttp(value: string): Target | undefined {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  // The config is no place for a secret: it ends up in reports and bundles.
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  url.hash = '';
  const host = canonical(url.hostname.replace(/^\[|\]$/g, ''));
  if ((!isIP(host) && !isDnsName(host)) || url.port === '0') return undefined;
  return { label: url.href, url: url.href, host, port: Number(url.port || (url.protocol === 'https:' ? 443 : 80)) };
}

const extraName = section({
  name,
  type: text(`one of ${RECORD_TYPES.join(', ')}`, (value) =>
    RECORD_TYPES.find((type) => type === value.toUpperCase()),
  ).optional(),
  expect: listOf(
    text('text', (value) => value || undefined),
    64,
  ),
}).transform(({ name, expect, ...rest }, context) => {
  const type = rest.type ?? (expect?.length && expect.every((each) => isIP(each) === 6) ? 'AAAA' : 'A');
  const { form, read } = RECORD_FORMS[type];
  const expected = (expect ?? []).map((each, index) => {
    const record = read(each);
    if (record === undefined)
      context.addIssue({ code: 'custom', path: ['expect', index], message: `must be ${form}, for type ${type}` });
    return record ?? '';
  });
  return { name, type, expected: expected.length > 0 ? expected : undefined };
});

const target = section({
  tcp: text('HOST:PORT', readTcp).optional(),
  http: text('an http or https URL with no password and no query', readHttp).optional(),
  status: text('an HTTP status', (value) => (/^[1-5]\d\d$/.test(value) ? Number(value) : undefined)).optional(),
}).transform(({ tcp, http, status }, context): Target => {
  const chosen = tcp && http ? undefined : (tcp ?? http);
  if (chosen && (http || status === undefined)) return { ...chosen, status };
  context.addIssue({ code: 'custom', message: 'must have either tcp, or http with an optional status' });
  return z.NEVER;
});

/** An empty key is a mistake here. Left out, as by an unset template variable, it would mute more, or for ever. */
export const muteSchema = strictSection({
  code: text(
    'the code of a cause',
    (value) => CAUSES.find(({ code }) => code === value.toLowerCase())?.code,
  ).optional(),
  node: name.optional(),
  name: text('a DNS name or an address', (value) =>
    isIP(value) ? canonical(value) : normalizeName(value, true),
  ).optional(),
  namespace: label('a namespace').optional(),
  reason: text('a few words on why', (value) => value.slice(0, 200) || undefined),
  until: text('a date such as 2030-01-31, or a time such as 2030-01-31T12:00:00Z', readExpiry).optional(),
}).refine((each) => each.code ?? each.node ?? each.name ?? each.namespace, 'must have a code, node, name or namespace');

const intervalsSchema = section({
  round: duration('1s to 5m', 1000, 300_000),
  timeout: duration('200ms to 5s', 200, 5000),
  nodeGrace: duration('0s to 24h', 0, DAY_MS),
  hostGrace: duration('0s to 24h', 0, DAY_MS),
});

export const configSchema = section({
  paused: flag,
  intervals: intervalsSchema.optional(),
  airGap: flag,
  outsideName: name.refine((value) => value.length <= 189, 'may have at most 189 characters').optional(),
  outsideResolvers: listOf(address, 4),
  allowedRedirectRanges: listOf(
    text('a range such as 10.0.0.0/8', (value) =>
      isIP(value.split('/')[0] ?? '') && ipaddr.isValidCIDR(value) ? value : undefined,
    ),
    64,
  ),
  excludedNamespaces: listOf(label('a namespace'), 1000),
  separatedPools: listOf(
    text('the key of a node label', (value) => (/^[\w./-]{1,317}$/.test(value) ? value : undefined)),
    8,
  ),
  names: listOfDistinct(extraName, 200, ({ name, type }) => `${name} (${type})`),
  targets: listOfDistinct(target, 50, ({ label }) => label),
  mutes: listOf(muteSchema, 500),
});

export type Config = z.output<typeof configSchema>;
