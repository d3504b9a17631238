// What every kind of probe must say about itself. No field is optional, so that a new kind inherits no answer.
import type { MessageInitShape } from '@bufbuild/protobuf';
import type { ProbeSchema } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { Settings } from '../cluster/settings.ts';
import type { Burstable } from '../probes/burst.ts';
import type { Fault } from '../probes/fault.ts';
import type { Outcome } from '../probes/outcome.ts';
import type { DnsProbe, LocalProbe, LookupProbe, Probe, Purpose } from '../probes/probe.ts';

/**
 * The budget that a run draws on, named for what bears its load: the paths between agents, anything else in the
 * cluster, the upstream resolvers, the API server, or a tenant's hosts. A `free` run sends nothing.
 */
export type Load = 'free' | 'paths' | 'cluster' | 'upstream' | 'api' | 'hosts';

/** A heading under which a report says how much was checked. */
export type Area = 'paths' | 'clusterDns' | 'outside' | 'services' | 'nodeNames' | 'hosts' | 'configured';

/** The key under which a probe's series is indexed: its kind and, for DNS, its purpose. */
export type ShelfOf<P extends Probe> = P extends DnsProbe ? `dns ${Purpose}` : P['kind'];

export interface Wire<P extends Probe> {
  /** Where the agent sends its first packet. */
  destination(probe: P): { address: string; port: number };
  /** The case of the schema's `Probe.kind` that has this kind's name. */
  encode(probe: P): Extract<MessageInitShape<typeof ProbeSchema>['kind'], { case: P['kind'] }>;
}

export interface Bursts<P extends Probe> {
  /** The length of a full burst. */
  runs: number;
  /** How many runs of a burst cost the budget as much as one DNS query. */
  runsPerQuery: number;
  /** Whether this steady probe is watched for partial loss. */
  isWatched(probe: P): boolean;
}

/** These are asked for every probe of a large cluster on every tick, so the cheap ones must not allocate. */
export interface Traits<P extends Probe> {
  runsOn: 'agent' | 'aggregator';
  /** Who starts each steady run. The aggregator can keep all agents' requests to one address within a budget. */
  pacedBy: 'agent' | 'aggregator';
  /** Whether it begins by asking the resolver in its `server`. */
  isLookup: boolean;
  wire: Wire<P> | undefined;
  /** The least `probeLevel` that an agent needs. An older one would refuse it or run a plainer probe in its place. */
  level(probe: P): number;

  /** What is wrong with an outcome, if anything. */
  judge(probe: P, outcome: Outcome): Fault | undefined;
  /** Whether two probes of one id ask the same thing, so that the samples of one hold for the other. */
  sameTarget(a: P, b: P): boolean;
  /** A series of large samples keeps only enough of them to confirm a failure. */
  hasLargeSamples: boolean;
  /** The probe as a bundle may hold it. */
  withoutSecrets(probe: P): P;

  load(probe: P): Load;
  /** The tenant's address that it shares with other probes, if that has a budget of its own. */
  sharedAddress(probe: P): string | undefined;
  /** Whether it is a DNS query that is likely to reach an upstream resolver, which is not ours to load. */
  leavesCluster(probe: P): boolean;
  timeoutMs(probe: P, settings: Settings): number;
  /** Whether a run is so light that a repeat may start while the one before waits for its timeout. */
  mayOverlap(probe: P): boolean;
  bursts: Bursts<P> | undefined;

  /** A noun phrase for a line of evidence. */
  describe(probe: P): string;
  /** The metrics' label `check`, from a closed set. The runs of a kind that has none are not counted. */
  check(probe: P): string | undefined;
  /** For each of its shelves, the area whose coverage it counts towards, if any. */
  areas: Partial<Record<ShelfOf<Probe>, Area | undefined>>;
}

/** A row of the table: traits that agree with the unions that the probe's type belongs to. */
export type Kind<P extends Probe> = Traits<P> & {
  isLookup: P extends LookupProbe ? true : false;
  bursts: P extends Burstable ? object : undefined;
  areas: Record<ShelfOf<P>, Area | undefined>;
} & (P extends LocalProbe
    ? { runsOn: 'aggregator'; pacedBy: 'aggregator'; wire: undefined }
    : { runsOn: 'agent'; wire: object });
