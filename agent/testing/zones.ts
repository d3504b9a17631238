// Zones for staged name servers to answer from.
import type { Answer } from 'dns-packet';
import { isWithin, parentOf } from '../probes/ingress/names.ts';
import { type Reply, record } from './internet.ts';

const NXDOMAIN = 3;
const REFUSED = 5;

export interface Zone {
  name: string;
  records: Answer[];
  /** The zones that it delegates. */
  children?: Zone[];
}

/** `servers` gives the address of each name server. The first is the primary. */
export function zoneOf(name: string, servers: Record<string, string>, records: Answer[] = [], serial = 1): Zone {
  const soa = record(name, 'SOA', { mname: Object.keys(servers)[0], rname: `admin.${name}`, serial, minimum: 60 });
  const own = Object.entries(servers).flatMap(([server, at]) => [record(name, 'NS', server), record(server, 'A', at)]);
  return { name, records: [soa, ...own, ...records] };
}

/** With those of a wildcard beside the name. Undefined where the name does not exist. */
function recordsAt({ records }: Zone, name: string): Answer[] | undefined {
  if (records.some((each) => isWithin(each.name, name))) return records.filter((each) => each.name === name);
  const wild = records.filter((each) => each.name === `*.${parentOf(name)}`);
  return wild.length > 0 ? wild.map((each) => ({ ...each, name })) : undefined;
}

/** From the first of the zones that covers the name. CNAMEs are given, and not followed. */
export function answerFrom(zones: Zone[], name: string, type: string): Reply {
  const zone = zones.find((each) => isWithin(name, each.name));
  if (!zone) return { rcode: REFUSED };
  const ofType = ({ records }: Zone, wanted: string): Answer[] => records.filter((each) => each.type === wanted);
  const child = zone.children?.find((each) => isWithin(name, each.name));
  if (child) return { authorities: ofType(child, 'NS'), additionals: ofType(child, 'A') };
  const found = recordsAt(zone, name);
  const answers = found?.filter((each) => each.type === type || each.type === 'CNAME') ?? [];
  if (answers.length > 0) return { aa: true, answers, additionals: type === 'NS' ? ofType(zone, 'A') : [] };
  return { aa: true, rcode: found ? 0 : NXDOMAIN, authorities: ofType(zone, 'SOA') };
}
