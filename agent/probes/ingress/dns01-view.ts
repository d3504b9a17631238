// Follows the record's CNAMEs from zone to zone, and asks every server of the last one. No cache hears these names.
import { randomBytes } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import {
  type Dns01Probe,
  type Dns01View,
  Dns01ViewSchema,
  type TxtAnswer,
} from '../../../proto/gen/whydns/v1/agent_pb.ts';
import { isSendableName } from '../dns-query.ts';
import { clipDetail } from '../outcome.ts';
import type { HostContext } from './context.ts';
import { askDirectly, askForRecord, type NameServer } from './dns01-name-servers.ts';
import { aliasIn } from './dns01-txt-answer.ts';
import { parentOf } from './names.ts';

const MAX_ALIASES = 4;

/** Where a name is held. */
export interface Home {
  zone: string;
  servers: NameServer[];
  /** The primary server that the zone's SOA record names, if that was read. */
  primary?: string;
  /** What each server says of the name's TXT records, if they have been asked already. */
  answers?: TxtAnswer[];
  /** The name's CNAME, and the address of the server that gave it. */
  alias?: { target: string; from: string };
}

/** Resolves to the reason where the name's zone cannot be found. */
export type FindHome = (name: string) => Promise<Home | string>;

async function isWildcard(context: HostContext, record: string, { alias }: Home): Promise<boolean> {
  if (!alias) return false;
  const sibling = `whydns-${randomBytes(4).toString('hex')}.${parentOf(record)}`;
  return aliasIn(await askDirectly(context, alias.from, sibling, 'CNAME')) === alias.target;
}

export async function viewOf(context: HostContext, { record, key }: Dns01Probe, find: FindHome): Promise<Dns01View> {
  const view = create(Dns01ViewSchema);
  for (let name = record; ; ) {
    const home = await find(name);
    if (typeof home === 'string') return { ...view, failure: clipDetail(home) ?? '' };
    const { zone, servers, alias } = home;
    if (name === record) {
      view.firstZone = zone;
      view.wildcard = await isWildcard(context, record, home);
    }
    if (!alias) {
      const answers =
        home.answers ??
        (await Promise.all(servers.map((server) => askForRecord(context, server, { zone, name, key }))));
      return { ...view, zone, servers: answers };
    }
    view.loops = [record, ...view.aliases].includes(alias.target);
    view.aliases.push(alias.target);
    if (view.loops) return view;
    if (view.aliases.length > MAX_ALIASES) return { ...view, failure: `it has over ${MAX_ALIASES} CNAMEs` };
    if (!alias.target || !isSendableName(alias.target)) return { ...view, failure: 'its CNAME is no valid name' };
    name = alias.target;
  }
}
