// What outlives a restart: the open findings, the history, the last good config, and the precedents.

import { z } from 'zod';
import { checkedList } from '../basics/checked-list.ts';
import { plainJson } from '../basics/text.ts';
import type { Blip, Change, Replayable } from '../cluster/happenings.ts';
import type { Precedents } from '../evidence/precedents.ts';
import type { OpenFinding, Tracked } from '../findings/tracker.ts';
import type { Baseline } from '../history/changes.ts';
import { BLIPS, CHANGES } from '../history/shapes.ts';
import type { Finding } from './report.ts';

export const STATE_KEY = 'state.json';
const STATE_FORMAT_VERSION = 1;
export const MAX_RECENT = 100;
// With the report and the config beside them, within a ConfigMap's 1 MiB.
const MAX_OPEN_BYTES = 200_000;
const MAX_RECENT_BYTES = 150_000;
const MAX_NOTIFIED_BYTES = 30_000;
// These get what room the rest leaves, in this order.
const MAX_BYTES = { baseline: 60_000, changes: 60_000, blips: 60_000, widest: 30_000 };
export const MAX_STORED_EVIDENCE_BYTES = 250_000;
const MAX_LISTED = 100;
const CLAIMS_SAVED = 5;

export interface EndedFinding extends Finding {
  until: string;
}

/** The evidence from when these findings opened. */
export interface StoredIncident {
  findings: Replayable[];
  isTenants: boolean;
  /** In base64. */
  gzip: string;
}

export interface State {
  open: Tracked[];
  /** Newest first. */
  recent: EndedFinding[];
  config: string;
  precedents?: Precedents;
  /** The ids of the findings whose opening the webhook has been told of, and not yet their clearing. */
  notified?: string[];
  /** The open findings that have been wider than they are now, as they were then. */
  widest?: OpenFinding[];
  blips?: Blip[];
  changes?: Change[];
  baseline?: Baseline;
  incidents?: StoredIncident[];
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
const openFinding = z.looseObject({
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
});
const spare = <T>(shape: z.ZodType<T>) => shape.optional().catch(undefined);
const stateSchema = z.object({
  open: checkedList(
    z.object({
      finding: openFinding,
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
  // Damage to one of these costs only that part.
  widest: spare(checkedList(openFinding)),
  blips: spare(BLIPS),
  changes: spare(CHANGES),
  baseline: spare(z.record(z.string(), z.object({ at: time, seen: z.unknown() }))),
  incidents: spare(
    checkedList(
      z.object({
        findings: checkedList(z.object({ id: z.string(), since: z.iso.datetime() })),
        isTenants: z.boolean(),
        gzip: z.string(),
      }),
    ),
  ),
});

const bytesOf = (value: unknown): number => Buffer.byteLength(plainJson(JSON.stringify(value)));

/** The leading items that fit. */
export function withinBytes<T>(items: T[], maxBytes: number): T[] {
  let bytes = 0;
  const end = items.findIndex((item) => {
    bytes += bytesOf(item) + 1;
    return bytes > maxBytes;
  });
  return end < 0 ? items : items.slice(0, end);
}

export function shortenLists<T extends { nodes?: string[]; names?: string[] }>(item: T): T {
  return { ...item, nodes: item.nodes?.slice(0, MAX_LISTED), names: item.names?.slice(0, MAX_LISTED) };
}

function fitHistory(
  { baseline = {}, changes = [], blips = [], widest = [], incidents = [] }: State,
  room: number,
): Partial<State> {
  let left = room;
  function fit<T>(items: T[], maxBytes: number): T[] {
    const kept = withinBytes(items, Math.min(left, maxBytes));
    left -= bytesOf(kept);
    return kept;
  }
  const isOfNodes = ({ part }: Change): number => Number(part === 'node');
  return {
    baseline: Object.fromEntries(fit(Object.entries(baseline), MAX_BYTES.baseline)),
    changes: fit(
      changes.toSorted((a, b) => isOfNodes(a) - isOfNodes(b)),
      MAX_BYTES.changes,
    ).sort((a, b) => b.at.localeCompare(a.at)),
    blips: fit(blips, MAX_BYTES.blips),
    widest: fit(widest.map(shortenLists), MAX_BYTES.widest),
    incidents: fit(incidents, MAX_STORED_EVIDENCE_BYTES),
  };
}

/** Where not all fit, the cluster's findings are kept before tenants'. `room` is what the report leaves of the ConfigMap. */
export function encodeState(state: State, room: number = Infinity): string {
  const { open, recent, config, precedents, notified } = state;
  const kept = open
    .filter(({ finding }) => finding.severity !== 'info')
    .sort((a, b) => Number(a.finding.tenant !== undefined) - Number(b.finding.tenant !== undefined))
    .map(({ finding, claims }) => ({
      finding: shortenLists(finding),
      claims: claims.slice(0, CLAIMS_SAVED).map(({ id, kind, node, network }) => ({ id, kind, node, network })),
    }));
  const essentials = {
    formatVersion: STATE_FORMAT_VERSION,
    notified: notified && withinBytes(notified, MAX_NOTIFIED_BYTES),
    open: withinBytes(kept, MAX_OPEN_BYTES),
    recent: withinBytes(recent.map(shortenLists), MAX_RECENT_BYTES),
    config,
    precedents,
  };
  return plainJson(JSON.stringify({ ...essentials, ...fitHistory(state, room - bytesOf(essentials)) }));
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
