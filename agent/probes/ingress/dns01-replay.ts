// cert-manager's DNS-01 check. It asks its resolver first, which plants a denial there; this asks the resolver last.
import { create } from '@bufbuild/protobuf';
import {
  type Dns01Probe,
  type Dns01Result,
  Dns01ResultSchema,
  type Dns01View,
  Dns01ViewSchema,
  type TxtAnswer,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { clipDetail } from '../outcome.ts';
import type { HostContext } from './context.ts';
import { type CachedZone, delegatedHome, lastLabels, localHome, serversAtCache, zoneAtCache } from './dns01-homes.ts';
import type { NameServer } from './dns01-name-servers.ts';
import { aliasIn, txtAnswer } from './dns01-txt-answer.ts';
import { type Home, viewOf } from './dns01-view.ts';
import { ask } from './lookup.ts';
import { isWithin, parentOf } from './names.ts';

/** Whether the cache leads to the same servers. Two views of a zone often share one SOA record, so that is not enough. */
async function isSameZone(context: HostContext, home: Home, { name, primary }: CachedZone): Promise<boolean> {
  if (name !== home.zone || primary !== (home.primary ?? primary)) return false;
  const firstAddresses = (servers: NameServer[]): string => servers.map(({ addresses }) => addresses[0]).join();
  return firstAddresses(await serversAtCache(context, name)) === firstAddresses(home.servers);
}

/** The first step at which the cache differs from the zone's servers, or else its answer for the record. */
async function askCache(context: HostContext, { record, key }: Dns01Probe, view: Dns01View): Promise<TxtAnswer> {
  let name = record;
  for (const target of view.aliases) {
    const outcome = await ask(context, context.cache, { name, type: 'CNAME' });
    if (aliasIn(outcome) !== target) return txtAnswer(context.cache.address, outcome, key);
    name = target;
  }
  return txtAnswer(context.cache.address, await ask(context, context.cache, { name, type: 'TXT' }), key);
}

/** `zones` are those that the cache has named so far, the latest first. */
function localView(context: HostContext, spec: Dns01Probe, zones: string[]): Promise<Dns01View> {
  return viewOf(context, spec, async (name) => {
    const known = zones.find((zone) => isWithin(name, zone));
    if (known !== undefined) return localHome(context, { name, zone: known, key: spec.key });
    const other = await zoneAtCache(context, lastLabels(parentOf(name), 2));
    return typeof other === 'string' ? other : localHome(context, { name, zone: other.name, key: spec.key });
  });
}

export async function replayDns01(context: HostContext, spec: Dns01Probe): Promise<Dns01Result> {
  const path: { name: string; home: Home }[] = [];
  const delegated = await viewOf(context, spec, async (name) => {
    const home = await delegatedHome(context, name, spec.startZones);
    if (typeof home !== 'string') path.push({ name, home });
    return home;
  });
  const result = create(Dns01ResultSchema, { delegated });
  // A server that is silent to us may still deny the name to the cache.
  const isEverywhere = delegated.servers.length > 0 && delegated.servers.every(({ hasKey }) => hasKey);

  const zones: string[] = [];
  // A private zone may lie below the public one, but only a parent that exists is safe to ask about.
  const steps = path.map(({ name, home }) => ({
    home,
    from: isEverywhere && name !== home.zone ? parentOf(name) : home.zone,
  }));
  for (const { home, from } of steps.length > 0 ? steps : [{ home: undefined, from: spec.domain }]) {
    const zone = await zoneAtCache(context, from);
    if (typeof zone === 'string') return { ...result, local: create(Dns01ViewSchema, { failure: clipDetail(zone) }) };
    zones.unshift(zone.name);
    if (!home || !(await isSameZone(context, home, zone))) {
      return { ...result, local: await localView(context, spec, zones) };
    }
  }
  return isEverywhere ? { ...result, cached: await askCache(context, spec, delegated) } : result;
}
