// The answer of POST /api/v1/explain.

import type { Finding } from '../report/report.ts';
import type { Outcome, Query, Step } from '../resolvers/lookup.ts';
import type { ResolverName } from '../resolvers/resolv-conf.ts';
import type { Result } from '../resolvers/walk.ts';
import type { ExplainRequest } from './request.ts';

/** One query as the agent measured it. */
export interface Attempt {
  outcome: Outcome;
  ms: number;
  addresses: string[];
  /** Where the answer's CNAME records lead. */
  cname?: string;
  /** The agent's own words, where no reply came. */
  detail?: string;
}

export interface MeasuredQuery extends Query {
  /** Two where the first met silence. None where it could not be measured. */
  attempts: Attempt[];
  /** Why there are none. */
  notMeasured?: string;
}

export interface ExplainedQuery extends MeasuredQuery {
  /** The resolvers whose walk gets this far. */
  sentBy: ResolverName[];
}

export interface ExplainedLookup {
  resolver: ResolverName;
  /** `wrong-answer`: a search domain answered in the name's place. `unknown`: the walk needs an unmeasured query. */
  result: Result | 'wrong-answer' | 'unknown';
  addresses: string[];
  /** The candidate that answered. */
  foundAs?: string;
  fromHostsFile: boolean;
  queries: number;
  /** Modelled from the measured replies. */
  ms: number;
  steps: Step[];
}

/** Where a query really arrives. */
export interface Backend {
  address: string;
  pod?: string;
  node?: string;
  /** Its address is a node's own. */
  onHost: boolean;
  /** Its own ports, which need not be 53. */
  ports: { UDP?: number; TCP?: number };
}

/** The pod's first nameserver, with what a caller needs to judge NetworkPolicies. */
export interface Nameserver {
  address: string;
  kind: 'service' | 'node-cache' | 'other';
  /** The Service that has this address, though a cache may have taken it over. */
  service?: { namespace: string; name: string; selector: Record<string, string> };
  /** A Service's ready endpoints, or else the address itself. */
  backends: Backend[];
}

export interface Explanation extends Pick<ExplainRequest, 'name' | 'namespace' | 'hostNetwork' | 'dnsPolicy'> {
  generatedAt: string;
  status: 'healthy' | 'degraded' | 'unknown';
  node: string;
  resolvConf: string;
  /** Left out by an older aggregator. */
  nameserver?: Nameserver;
  /** How long the agent waited for each reply. */
  waitMs: number;
  /** Set by the command, where it was asked to measure from inside the pod. */
  inside?: { measured: boolean };
  queries: ExplainedQuery[];
  lookups: ExplainedLookup[];
  notes: string[];
  findings: Finding[];
}
