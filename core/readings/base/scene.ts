// What a cause is given. The samples lie behind symbols that only the readings may import.
import { memoized } from '../../basics/collections.ts';
import type { Memo } from '../../basics/memo.ts';
import { canRun } from '../../evidence/runnable.ts';
import type { Sample, Series } from '../../evidence/series.ts';
import type { Shelf } from '../../evidence/series-index.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import type { DnsProbe, EchoProbe, Fault, Probe, Transport } from '../../kinds/index.ts';
import { runsOf, sameTarget } from '../../kinds/index.ts';
import type { Topology } from '../../topology/topology.ts';
import type { Reading } from './reading.ts';

export const SERIES = Symbol('series');
export const LAST = Symbol('last failed sample');
export const LEDGER = Symbol('ledger');

/** The reading of a planned probe that fails, or fails now and then. It is `unknown` until it is confirmed. */
export interface Failure<Kind extends Probe = Probe> extends Reading, Pick<Sample, 'answer' | 'host' | 'detail'> {
  state: 'bad' | 'unknown';
  probe: Kind;
  since: number;
  fault: Fault;
  /** The agent that answered an echo. */
  responder?: string;
  [SERIES]: Series;
  [LAST]: Sample;
}

export interface Scene extends Pick<Snapshot, 'settings' | 'inventory' | 'agents' | 'precedents'> {
  topology: Topology;
  /** Those that no disturbance has voided, and that no cause which this one yields to has claimed. */
  failures: Failure[];
  [LEDGER]: Ledger;
}

/** Where a firewall has only ever passed the TCP echo. */
export interface ClosedUdp {
  /** Each as its `pathOf`. */
  paths: ReadonlySet<string>;
  /** The ids of the agents at their ends. */
  agents: ReadonlySet<string>;
  /** The failures that wait for a TCP echo. */
  undecided: Failure[];
}

interface Ledger extends Pick<Snapshot, 'now' | 'startedAt' | 'sweep' | 'series' | 'index'> {
  /** Gives the same list until the plan changes it. */
  planned(shelf: Shelf): Series[];
  /** The follow-ups that readings have asked for. */
  wanted: Map<string, Probe>;
  /** Lets causes share what is worked out from the same failures. It lasts for one diagnosis. */
  shared: Memo;
  /** The failures that wait for an earlier verdict, and may yet come to this cause. */
  held: Failure[];
  /** The series and nodes that an earlier finding accounts for. They say nothing about any other fault. */
  explained: ReadonlySet<Series>[];
  blamed: ReadonlySet<string>;
  closedUdp: ClosedUdp;
  /** Set while the held failures are looked at ahead of time. Bursts cost too much to be sent on that chance. */
  isRehearsal: boolean;
  /** Set where the samples are those of an episode that has ended, so that no follow-up can add to them. */
  isPast?: true;
}

export type ProbeOf<Kind extends Probe['kind']> = Probe & { kind: Kind };
export type SeriesOf<Kind extends Probe> = Series & { probe: Kind };

export function planned<Kind extends Shelf>(scene: Scene, shelf: Kind) {
  return scene[LEDGER].planned(shelf) as SeriesOf<Kind extends Probe['kind'] ? ProbeOf<Kind> : DnsProbe>[];
}

export type Size = 'small' | 'full';
const lanes = memoized((all: SeriesOf<EchoProbe>[]) => {
  const found: Record<Size, Record<Transport, SeriesOf<EchoProbe>[]>> = {
    small: { udp: [], tcp: [] },
    full: { udp: [], tcp: [] },
  };
  for (const series of all) {
    const { network, bytes, transport }: EchoProbe = series.probe;
    if (network === 'pod') (bytes === undefined ? found.small : found.full)[transport].push(series);
  }
  return found;
});

/** It is the same for the echoes of every size and transport from one agent to one address. */
export const pathOf = memoized(({ node, network, address }: EchoProbe) => `${node} ${network} ${address}`);

export function isUdpClosed(scene: Scene, probe: EchoProbe): boolean {
  const { paths } = scene[LEDGER].closedUdp;
  return paths.size > 0 && paths.has(pathOf(probe));
}

/** Whether its path is judged by this echo. That is the UDP one, unless UDP is closed there. */
export const isLeading = (scene: Scene, probe: EchoProbe): boolean =>
  (probe.transport === 'tcp') === isUdpClosed(scene, probe);

/** The planned echoes between pods, of one size and transport. Without a transport, they are the leading ones. */
export function podEchoes(scene: Scene, size: Size = 'small', transport?: Transport): SeriesOf<EchoProbe>[] {
  const over = (each: Transport) => lanes(planned(scene, 'echo'))[size][each];
  if (transport || scene[LEDGER].closedUdp.paths.size === 0) return over(transport ?? 'udp');
  return [...over('udp'), ...over('tcp')].filter(({ probe }) => isLeading(scene, probe));
}

/** What is known of a probe, without asking for it. */
export function peek(scene: Scene, probe: Probe): Series | undefined {
  const known = scene[LEDGER].series.get(probe.id);
  return known && sameTarget(known.probe, probe) ? known : undefined;
}

/** What is known of a probe. It is also asked to run again. */
export function ask(scene: Scene, probe: Probe): Series | undefined {
  const { wanted, isRehearsal } = scene[LEDGER];
  if (canRun(probe, scene.topology) && !(isRehearsal && runsOf(probe))) wanted.set(probe.id, probe);
  return peek(scene, probe);
}

export const isExplained = (scene: Scene, series: Series): boolean =>
  scene[LEDGER].explained.some((each) => each.has(series));
export const touchesBlamed = (scene: Scene, { node, peer }: EchoProbe): boolean =>
  scene[LEDGER].blamed.has(node) || scene[LEDGER].blamed.has(peer);

export const msSince = (scene: Scene, at: number): number => scene[LEDGER].now - at;
export const roundsSince = (scene: Scene, at: number): number => msSince(scene, at) / scene.settings.roundMs;

/** A report or a packet may still be on its way for this long after a path has broken. */
export const inFlightMs = ({ settings }: Scene): number => settings.timeoutMs / 4;

/** The one meaning of "works now": the latest run passed. A probe that has never run does not work. */
export const isPassing = ({ failures, lastOkAt }: Series): boolean => failures === 0 && lastOkAt !== undefined;
