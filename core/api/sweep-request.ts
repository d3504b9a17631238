import { parse } from 'tldts';
import { distinct } from '../basics/collections.ts';
import { findJsonExcess } from '../basics/json-size.ts';
import { isIpAddress, isUnder, normalizeName } from '../basics/names.ts';
import { type BadTarget, isBadTarget, readTarget } from '../basics/target.ts';
import { plain } from '../basics/text.ts';
import type { Situation } from '../loop/world.ts';
import { meaningsOf, type SweepRequest } from '../plan/focus.ts';
import { missOf } from '../services/near-miss.ts';
import { HttpError } from './http-error.ts';

export const MAX_SWEEP_ITEMS = 500;
const FIELDS = ['nodes', 'names', 'namespaces', 'complete'] as const;

type Known = Pick<Situation, 'inventory' | 'topology'> & Partial<Pick<Situation, 'settings'>>;

const quote = (text: string): string => JSON.stringify(plain(text, 80));

function readLabel(typed: string): string | BadTarget {
  return normalizeName(typed) ?? { subject: quote(typed), flaw: 'is not a valid name' };
}

function readHost(typed: string): string | BadTarget {
  const read = readTarget(typed);
  return isBadTarget(read) ? read : read.host;
}

function readList(
  body: Record<string, unknown>,
  field: string,
  flawOf: (name: string) => string | undefined,
  read = readLabel,
): string[] {
  const value = body[field] ?? [];
  if (!Array.isArray(value)) throw new HttpError(400, 'must be a list of strings', field);
  if (value.length > MAX_SWEEP_ITEMS)
    throw new HttpError(400, `has ${value.length} entries; the limit is ${MAX_SWEEP_ITEMS}`, field);
  return distinct(
    value.map((item: unknown, index) => {
      if (typeof item !== 'string') throw new HttpError(400, 'must be a string', `${field}[${index}]`);
      const name = read(item);
      if (typeof name !== 'string') throw new HttpError(400, `${name.subject} ${name.flaw}`, `${field}[${index}]`);
      const flaw = flawOf(name);
      if (flaw) throw new HttpError(400, `${quote(name)} ${flaw}`, `${field}[${index}]`);
      return name;
    }),
  );
}

export function readObject(text: string, fields: readonly string[]): Record<string, unknown> {
  const excess = findJsonExcess(text);
  if (excess) throw new HttpError(400, excess, 'body');
  let body: unknown;
  try {
    body = JSON.parse(text.trim() || '{}');
  } catch {
    throw new HttpError(400, 'is not valid JSON', 'body');
  }
  if (typeof body !== 'object' || body === null || Array.isArray(body))
    throw new HttpError(400, 'must be a JSON object', 'body');
  // A misspelt field would otherwise sweep everything, and look like an answer to the question.
  const stray = Object.keys(body).find((key) => !fields.includes(key));
  if (stray !== undefined)
    throw new HttpError(400, `is no field of this request; use ${fields.join(', ')}`, plain(stray, 80));
  return body as Record<string, unknown>;
}

/** NAME.NAMESPACE, unless a host has that name or could have it, as with a namespace called dev. */
function isShortServiceName(name: string, { inventory }: Known): boolean {
  const namespace = name.slice(name.indexOf('.') + 1);
  const inNamespace = inventory.services.some((service) => service.namespace === namespace);
  return inNamespace && !parse(name).isIcann && !inventory.hosts.some((host) => host.name === name);
}

/** What is neither a Service nor a node is taken for a host, if it can be one. */
function nameFlaw(name: string, known: Known): string | undefined {
  if (Object.values(meaningsOf(name, known)).flat().length > 0) return undefined;
  if (known.settings?.names.some((each) => each.name === name)) return undefined;
  if (isIpAddress(name)) return 'is an address; give a name';
  const inCluster = !name.includes('.') || name.endsWith('.svc') || isUnder(name, known.topology.dns.domain ?? '');
  if (!inCluster && !isShortServiceName(name, known)) return undefined;
  const near = missOf({
    bare: name,
    domain: known.topology.dns.domain ?? '',
    services: known.inventory.services,
  })?.near;
  return `is no Service or node of this cluster${near ? `. ${near.says} Did you mean ${near.use}?` : ''}`;
}

export function parseSweepRequest(text: string, known: Known): SweepRequest {
  const body = readObject(text, FIELDS);
  const { loaded, nodes } = known.inventory;
  if (typeof (body.complete ?? false) !== 'boolean') throw new HttpError(400, 'must be true or false', 'complete');
  return {
    ...(body.complete === true && { complete: true }),
    nodes: readList(body, 'nodes', (name) =>
      !loaded || nodes.some((node) => node.name === name) ? undefined : 'is no node of this cluster',
    ),
    names: readList(body, 'names', (name) => (loaded ? nameFlaw(name, known) : undefined), readHost),
    namespaces: readList(body, 'namespaces', (name) => (name.includes('.') ? 'is not a valid namespace' : undefined)),
  };
}
