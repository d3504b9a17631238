// What outlives a restart: the open findings, the recent ones, the last good config, and the precedents.

import { z } from 'zod';
import { checkedList } from '../basics/checked-list.ts';
import { plainJson } from '../basics/text.ts';
import type { Precedents } from '../evidence/precedents.ts';
import type { Tracked } from '../findings/tracker.ts';
import type { Finding } from './report.ts';

export const STATE_KEY = 'state.json';
const STATE_FORMAT_VERSION = 1;
export const MAX_RECENT = 100;
// With the report and the config beside them, within a ConfigMap's 1 MiB.
const MAX_OPEN_BYTES = 200_000;
const MAX_RECENT_BYTES = 150_000;
const MAX_NOTIFIED_BYTES = 30_000;
const MAX_LISTED = 100;
const CLAIMS_SAVED = 5;

export interface EndedFinding extends Finding {
  until: string;
}

export interface State {
  open: Tracked[];
  /** Newest first. */
  recent: EndedFinding[];
  config: string;
  precedents?: Precedents;
  /** The ids of the findings whose opening the webhook has been told of, and not yet their clearing. */
  notified?: string[];
}

export const EMPTY_STATE: State = { open: [], recent: [], config: '' };

const texts = checkedList(z.string());
// Beyond this a Date cannot be written.
const time = z.number().min(0).max(8e15);
const objects = checkedList(
  z.object({ kind: z.string(), apiVersion: z.string(), namespace: z.string(), name: z.string(), uid: z.string() }),
);
const statement = {
  id: z.string(),
  code: z.string(),
  severity: z.enum(['critical', 'warning', 'info']),
  summary: z.string(),
  evidence: texts,
  fix: z.string(),
  commands: texts.optional(),
};
const stateSchema = z.object({
  open: checkedList(
    z.object({
      finding: z.looseObject({
        ...statement,
        nodes: texts.optional(),
        names: texts.optional(),
        families: texts.optional(),
        tenant: z
          .looseObject({
            namespace: z.string().optional(),
            objects: objects.optional(),
            mute: z.object({ reason: z.string(), until: time.optional() }).optional(),
          })
          .optional(),
        since: time,
        confirmedAt: time,
        failedAt: time.optional(),
        rhythm: z
          .object({
            episodes: z.number(),
            lastsMs: time,
            everyMs: time,
            firstAt: time,
            overAt: time,
            isFirm: z.boolean(),
          })
          .optional(),
      }),
      claims: checkedList(
        z.object({ id: z.string(), kind: z.string(), node: z.string(), network: z.enum(['pod', 'host']) }),
      ),
    }),
  ),
  recent: checkedList(
    z.looseObject({ ...statement, nodes: texts, names: texts, since: z.string(), until: z.string() }),
  ),
  config: z.string(),
  notified: texts.optional(),
  precedents: z
    .object({ outsideNames: z.enum(['resolved', 'unforwarded']).optional(), nodesAnswer: z.boolean().optional() })
    .optional(),
});

/** The leading items that fit. */
export function withinBytes<T>(items: T[], maxBytes: number): T[] {
  let bytes = 0;
  const end = items.findIndex((item) => {
    bytes += Buffer.byteLength(plainJson(JSON.stringify(item))) + 1;
    return bytes > maxBytes;
  });
  return end < 0 ? items : items.slice(0, end);
}

export function shortenLists<T extends { nodes?: string[]; names?: string[] }>(item: T): T {
  return { ...item, nodes: item.nodes?.slice(0, MAX_LISTED), names: item.names?.slice(0, MAX_LISTED) };
}

/** Where not all fit, the cluster's findings are kept before tenants'. */
export function encodeState({ open, recent, config, precedents, notified }: State): string {
  const kept = open
    .filter(({ finding }) => finding.severity !== 'info')
    .sort((a, b) => Number(a.finding.tenant !== undefined) - Number(b.finding.tenant !== undefined))
    .map(({ finding, claims }) => ({
      finding: shortenLists(finding),
      claims: claims.slice(0, CLAIMS_SAVED).map(({ id, kind, node, network }) => ({ id, kind, node, network })),
    }));
  const json = JSON.stringify({
    formatVersion: STATE_FORMAT_VERSION,
    notified: notified && withinBytes(notified, MAX_NOTIFIED_BYTES),
    open: withinBytes(kept, MAX_OPEN_BYTES),
    recent: withinBytes(recent.map(shortenLists), MAX_RECENT_BYTES),
    config,
    precedents,
  });
  return plainJson(json);
}

/** `newer` is a later release's, and must not be overwritten. */
export function decodeState(text: string | undefined): State | 'newer' | 'damaged' {
  if (text === undefined) return EMPTY_STATE;
  try {
    const saved = JSON.parse(text);
    if (saved.formatVersion > STATE_FORMAT_VERSION) return 'newer';
    return stateSchema.parse(saved) as unknown as State;
  } catch {
    return 'damaged';
  }
}
