// A single run cannot tell a lossy path from a lost packet, so such paths are asked again in bursts.
import type { DnsProbe, EchoProbe, Probe } from './probe.ts';

export type Burstable = EchoProbe | DnsProbe;

const MARK = ' burst';
const RUNS = { echo: 100, dns: 50 } as const;
/** What a sweep tries first on each path. It shows a loss of 10% nine times in ten. */
export const SCREENING_RUNS = 20;
// At the default timeout, 100 runs a second.
export const RUN_GAPS_PER_TIMEOUT = 200;

/** The steady probes that are watched for partial loss. */
export function isWatchedForLoss(probe: Probe): probe is Burstable {
  if (probe.kind === 'echo') return probe.network === 'pod' && probe.transport === 'udp' && probe.bytes === undefined;
  if (probe.kind !== 'dns' || probe.transport !== 'udp') return false;
  return probe.purpose === 'cluster' || probe.purpose === 'paired' || probe.purpose === 'from-host';
}

export function burstOf<Kind extends Burstable>(probe: Kind, runs: number = RUNS[probe.kind]): Kind {
  return { ...probe, id: probe.id + MARK, runs };
}

export function runsOf(probe: Probe): number | undefined {
  return 'runs' in probe ? probe.runs : undefined;
}

/** The id of the probe that a burst repeats. */
export function repeatedBy({ id }: Probe): string {
  return id.slice(0, -MARK.length);
}

/** A burst that loses no more than this share has passed. */
export const NOTABLE_LOSS = 0.02;
