export type RecordType = 'A' | 'AAAA' | 'CNAME' | 'SRV' | 'PTR' | 'TXT';

export interface ExtraName {
  name: string;
  type: RecordType;
  /** Left out, any record will do. */
  expected?: string[];
}

export interface Target {
  /** HOST:PORT, or the URL. */
  label: string;
  host: string;
  port: number;
  url?: string;
  /** Left out, any below 400 will do. */
  status?: number;
}

/** What is left out matches everything. */
export interface Mute {
  code?: string;
  node?: string;
  name?: string;
  namespace?: string;
  reason: string;
  until?: number;
}

/** What an operator may tune. Plain data, saved with the evidence. */
export interface Settings {
  /** How often each agent runs its basic probes and reports. All other periods scale with it. */
  roundMs: number;
  /** How long to wait for a reply from inside the cluster. Outside names get half as long again. */
  timeoutMs: number;
  /** Upstreams are tested with a random label under this name. Null in an air gap. */
  outsideName: string | null;
  /** How long a new node or a missing agent is given before it is a finding. */
  nodeGraceMs: number;
  /** The same for a new or changed Ingress or Challenge. */
  hostGraceMs: number;
  /** Addresses of resolvers outside the cluster that are asked about ingress hosts too. */
  publicResolvers: string[];
  /** Private ranges that a redirect of the challenge path may lead to. */
  allowedRedirectRanges: string[];
  /** No probe is sent, and no finding opens or clears. */
  paused: boolean;
  excludedNamespaces: string[];
  /** Nodes that differ in one of these labels are not meant to reach each other. */
  poolLabels: string[];
  names: ExtraName[];
  targets: Target[];
  mutes: Mute[];
  /** Why the latest config is not the one in force. */
  configProblems: string[];
}

export const DEFAULT_SETTINGS: Settings = {
  roundMs: 5000,
  timeoutMs: 2000,
  outsideName: 'example.com',
  nodeGraceMs: 120_000,
  hostGraceMs: 300_000,
  publicResolvers: [],
  allowedRedirectRanges: [],
  paused: false,
  excludedNamespaces: [],
  poolLabels: [],
  names: [],
  targets: [],
  mutes: [],
  configProblems: [],
};
