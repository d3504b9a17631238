import { Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { formatEndpoint } from '../../basics/dialer.ts';
import { type Failure, localError, malformed } from '../outcome.ts';
import { askZone, type ZoneReply } from './ask-zone.ts';
import type { HostContext } from './context.ts';
import { ask, conclusive, type Question } from './lookup.ts';
import { isWithin, parentOf } from './names.ts';
import type { Zone } from './zone-cache.ts';
import { locateZone } from './zone-servers.ts';

const MAX_STEPS = 8;

export interface WalkEnd extends ZoneReply {
  /** The last zone whose servers were asked. */
  zone: string;
}

/** Another cache, or another start, may lead to other servers for the same zone. */
function keyOf({ cache }: HostContext, start: string, zone: string): string {
  return `${formatEndpoint(cache)} ${start} ${zone}`;
}

async function locateStart(context: HostContext, name: string): Promise<Zone | Failure> {
  const key = keyOf(context, name, name);
  const known = context.zones.get(key);
  if (known) return known;
  const outcome = await ask(context, context.cache, { name, type: 'NS' });
  const dns = conclusive(outcome);
  const nsRecords = dns?.answers.filter((record) => record.type === 'NS' && record.name === name) ?? [];
  if (!dns || nsRecords.length === 0) {
    const detail = `the cache names no servers for "${name}": ${outcome.detail ?? `rcode ${outcome.dns?.rcode}`}`;
    return outcome.reason === Reason.ANSWERED ? malformed(detail) : { reason: outcome.reason, detail };
  }
  const zone = await locateZone(context, name, nsRecords, dns.additionals);
  if (!('reason' in zone)) context.zones.set(key, zone);
  return zone;
}

async function firstStart(context: HostContext, name: string, startZones: readonly string[]): Promise<Zone | Failure> {
  const candidates = startZones.filter((zone) => zone !== context.host && isWithin(name, zone));
  let failure: Failure | undefined;
  // Side by side, so that a silent cache costs one step timeout.
  for (const pending of candidates.map((zone) => locateStart(context, zone))) {
    const zone = await pending;
    if (!('reason' in zone)) return zone;
    failure ??= zone;
  }
  return failure ?? localError(`no start zone lies above "${name}"`);
}

function closestKnown(context: HostContext, name: string, start: Zone): Zone {
  for (let zone = name; zone !== start.name; zone = parentOf(zone)) {
    const known = context.zones.get(keyOf(context, start.name, zone));
    if (known) return known;
  }
  return start;
}

/** Follows referrals to the servers that hold the name. The cache never hears the host's own name. */
export async function walk(context: HostContext, question: Question, startZones: readonly string[]): Promise<WalkEnd> {
  const start = await firstStart(context, question.name, startZones);
  if ('reason' in start) return { ...start, server: '', zone: '' };
  let zone = closestKnown(context, question.name, start);
  for (let steps = 1; ; steps++) {
    const reply = await askZone(context, zone, question);
    if (reply.reason !== Reason.ANSWERED) context.zones.drop(keyOf(context, start.name, zone.name));
    const { server, referral, dns } = reply;
    if (!referral?.[0] || !dns) return { ...reply, zone: zone.name };
    if (steps === MAX_STEPS) return { ...malformed(`no authority within ${MAX_STEPS} steps`), server, zone: zone.name };
    const next = await locateZone(context, referral[0].name, referral, dns.additionals);
    if ('reason' in next) return { ...next, server, zone: zone.name };
    context.zones.set(keyOf(context, start.name, next.name), next);
    zone = next;
  }
}
