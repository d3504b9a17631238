import type { AgentState } from '../fleet/agent-state.ts';
import type { Inventory } from '../inventory/inventory.ts';
import { DEFAULT_SETTINGS, type Settings } from '../settings.ts';
import type { Series } from './series.ts';

/** Everything that a diagnosis depends on. */
export interface Snapshot {
  now: number;
  /** When the aggregator started: it cannot have heard anyone before. */
  startedAt: number;
  /** A sweep waits out no grace period. */
  sweep: boolean;
  settings: Settings;
  inventory: Inventory;
  agents: AgentState[];
  series: ReadonlyMap<string, Series>;
}

export const EVIDENCE_FORMAT_VERSION = 1;

export interface SavedEvidence extends Omit<Snapshot, 'series'> {
  formatVersion: number;
  series: Series[];
}

export function saveEvidence(snapshot: Snapshot): SavedEvidence {
  return { formatVersion: EVIDENCE_FORMAT_VERSION, ...snapshot, series: [...snapshot.series.values()] };
}

export function loadEvidence({ formatVersion, ...saved }: SavedEvidence): Snapshot {
  if (formatVersion !== EVIDENCE_FORMAT_VERSION) {
    throw new Error(`This evidence has format version ${formatVersion}; this whydns reads ${EVIDENCE_FORMAT_VERSION}.`);
  }
  // Fields are only ever added to a format version, so what is missing takes its default.
  const settings = { ...DEFAULT_SETTINGS, ...saved.settings };
  const inventory = { ...saved.inventory, hosts: saved.inventory.hosts ?? [] };
  return { ...saved, settings, inventory, series: new Map(saved.series.map((series) => [series.probe.id, series])) };
}
