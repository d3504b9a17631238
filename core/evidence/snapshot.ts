import type { AgentState } from '../cluster/agent-state.ts';
import type { Change } from '../cluster/happenings.ts';
import type { Inventory } from '../cluster/inventory.ts';
import { DEFAULT_SETTINGS, type Settings } from '../cluster/settings.ts';
import { withoutKey } from '../kinds/host.ts';
import { kindOf } from '../kinds/table.ts';
import type { SuspectService } from '../services/examine.ts';
import { outline } from '../topology/corefile-outline.ts';
import type { LeftOut } from './left-out.ts';
import type { Precedents } from './precedents.ts';
import type { Series } from './series.ts';
import { createIndex, type SeriesIndex } from './series-index.ts';

/** Everything that a diagnosis depends on. */
export interface Snapshot {
  now: number;
  /** When the aggregator started: it cannot have heard anyone before. */
  startedAt: number;
  /** A sweep waits out no grace period. */
  sweep: boolean;
  /** When the sweep began. Evidence that an earlier release saved has none. */
  sweptSince?: number;
  settings: Settings;
  inventory: Inventory;
  agents: AgentState[];
  series: ReadonlyMap<string, Series>;
  index: SeriesIndex;
  /** Evidence that an earlier release saved has none. */
  precedents?: Precedents;
  /** The recent changes, newest first. Findings name them as leads. */
  changes?: Change[];
  /** Of a sweep, among the Services that it was asked about. */
  suspectServices?: SuspectService[];
}

export const EVIDENCE_FORMAT_VERSION = 1;

export interface SavedEvidence extends Omit<Snapshot, 'series' | 'index'> {
  formatVersion: number;
  series: Series[];
  /** Set where it was trimmed to a size. */
  leftOut?: LeftOut;
}

export function saveSeries(series: Series): Series {
  const { probe, samples } = series;
  return { ...series, probe: kindOf(probe).withoutSecrets(probe), samples: samples.map((sample) => ({ ...sample })) };
}

/** Fit to be passed around: it holds no credentials. It stays as it is while the store moves on. */
export function saveEvidence({ inventory, agents, series, index, ...rest }: Snapshot): SavedEvidence {
  const dnsPods = inventory.dnsPods.map((pod) => ({ ...pod, corefile: pod.corefile && outline(pod.corefile) }));
  return {
    formatVersion: EVIDENCE_FORMAT_VERSION,
    ...rest,
    agents: agents.map((state) => ({ ...state })),
    inventory: { ...inventory, dnsPods, hosts: inventory.hosts.map(withoutKey) },
    series: Array.from(series.values(), saveSeries),
  };
}

export function loadEvidence({ formatVersion, ...saved }: SavedEvidence): Snapshot {
  if (formatVersion !== EVIDENCE_FORMAT_VERSION) {
    throw new Error(`This evidence has format version ${formatVersion}; this whydns reads ${EVIDENCE_FORMAT_VERSION}.`);
  }
  // Fields are only ever added to a format version, so what is missing takes its default.
  const settings = { ...DEFAULT_SETTINGS, ...saved.settings };
  const inventory = { ...saved.inventory, hosts: saved.inventory.hosts ?? [] };
  const series = new Map(saved.series.map((each) => [each.probe.id, each]));
  return { ...saved, settings, inventory, series, index: createIndex(series.values()) };
}
