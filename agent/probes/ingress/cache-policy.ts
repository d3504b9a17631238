import { randomBytes } from 'node:crypto';
import { CachePolicy, type Lookup, Reason } from '../../../proto/gen/whydns/v1/agent_pb.ts';
import type { Authority } from './authority.ts';
import type { HostContext } from './context.ts';
import { isDenial, lookUp } from './lookup.ts';
import { parentOf } from './names.ts';

async function cacheSeesAnotherZone(context: HostContext, denial: Lookup): Promise<boolean> {
  // The siblings of an apex lie in the zone above, whose SOA always differs, so there a child stands in.
  const parent = denial.soaZone === context.host ? context.host : parentOf(context.host);
  const label = `whydns-${randomBytes(6).toString('hex')}`;
  const sibling = await lookUp(context, parent ? `${label}.${parent}` : label);
  if (sibling.addresses.length > 0) return true;
  if (!sibling.soaServer || !denial.soaServer) return false;
  return sibling.soaZone !== denial.soaZone || sibling.soaServer !== denial.soaServer;
}

/** Whether caches may hear the host's name, given that they would remember a denial. */
export async function mayAskCache(
  context: HostContext,
  policy: CachePolicy,
  pendingAuthority: Promise<Authority | undefined>,
): Promise<boolean> {
  if (policy === CachePolicy.ALWAYS) return true;
  const authority = await pendingAuthority;
  // The name exists, and the cache has been asked for its target already.
  if (authority?.viaCache) return true;
  if (authority?.lookup.reason !== Reason.ANSWERED) return policy === CachePolicy.UNLESS_DENIED;
  return !isDenial(authority.lookup) || cacheSeesAnotherZone(context, authority.lookup);
}
