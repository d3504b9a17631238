import { isIP } from 'node:net';
import { z } from 'zod';
import { HttpError } from '../api/http-error.ts';
import { readObject } from '../api/sweep-request.ts';
import { isDnsName } from '../basics/names.ts';
import { isBadTarget, lookupNameOf, readTarget } from '../basics/target.ts';
import { plain } from '../basics/text.ts';

/** The limits of the kubelet and of the API server. */
export const MAX_NAMESERVERS = 3;
export const MAX_SEARCHES = 32;
const MAX_OPTIONS = 32;
const MAX_ALIASES = 256;
const MAX_TEXT = 1024;
const DNS_POLICIES = ['ClusterFirst', 'ClusterFirstWithHostNet', 'Default', 'None'] as const;

const text = z.string('must be a string').max(MAX_TEXT, `is over ${MAX_TEXT} characters`);
const address = text.refine((value) => isIP(value) !== 0, 'is not an IP address');
const domain = text.refine((value) => isDnsName(value.toLowerCase().replace(/\.$/, '')), 'is not a valid name');
// A line break would add a line of the caller's choosing to the derived file.
const word = text.regex(/^[\x21-\x7e]{0,64}$/, 'must be up to 64 printable characters, with no space');

function listOf<Item extends z.ZodType>(item: Item, limit: number): z.ZodDefault<z.ZodArray<Item>> {
  return z.array(item, 'must be a list').max(limit, `has over ${limit} entries`).default([]);
}

const name = z.string('must be a string').transform((typed, context) => {
  const read = readTarget(typed);
  if (!isBadTarget(read) && !read.isAddress) return lookupNameOf(read);
  context.addIssue(isBadTarget(read) ? read.flaw : 'is an address, which needs no lookup; give a name');
  return z.NEVER;
});

/** The caller's node, and the fields of its pod that decide how a name is looked up. */
export const POD_SETTINGS = z.object({
  node: text.optional(),
  namespace: text.regex(/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/, 'is not a valid namespace').default('default'),
  hostNetwork: z.boolean('must be true or false').default(false),
  dnsPolicy: z.enum(DNS_POLICIES, `must be one of ${DNS_POLICIES.join(', ')}`).default('ClusterFirst'),
  dnsConfig: z
    .strictObject({
      nameservers: listOf(address, MAX_NAMESERVERS),
      searches: listOf(z.union([z.literal('.'), domain], 'is not a valid name'), MAX_SEARCHES),
      options: listOf(z.strictObject({ name: word.min(1, 'is empty'), value: word.optional() }), MAX_OPTIONS),
    })
    .prefault({}),
  hostAliases: listOf(z.strictObject({ ip: address, hostnames: listOf(domain, MAX_ALIASES) }), MAX_ALIASES),
});

const SCHEMA = z.object({ name, ...POD_SETTINGS.shape });

/** What a caller sends: a name, and the fields of a pod that decide how it is looked up. */
export type ExplainBody = z.input<typeof SCHEMA>;
export type ExplainRequest = z.output<typeof SCHEMA>;

export function parseWithPodSettings<Request extends z.output<typeof POD_SETTINGS>>(
  schema: z.ZodType<Request> & { shape: object },
  body: string,
): Request {
  const parsed = schema.safeParse(readObject(body, Object.keys(schema.shape)));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new HttpError(400, plain(issue?.message ?? 'is not valid', 200), z.core.toDotPath(issue?.path ?? ['body']));
  }
  const { dnsPolicy, dnsConfig } = parsed.data;
  if (dnsPolicy === 'None' && dnsConfig.nameservers.length === 0)
    throw new HttpError(400, 'must hold an address where dnsPolicy is None', 'dnsConfig.nameservers');
  return parsed.data;
}

export function parseExplainRequest(body: string): ExplainRequest {
  return parseWithPodSettings(SCHEMA, body);
}
