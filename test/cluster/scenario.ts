import type { Stack } from './lab.ts';
import type { Trial } from './trial.ts';

export type Severity = 'critical' | 'warning' | 'info';
export type Family = 'IPv4' | 'IPv6';

/** A finding that must open. What is left out is not compared. */
export interface Expectation {
  code: string;
  /** Exactly these. In the catalogue they are roles: `faulty`, `peer` and `bystander`. */
  nodes?: string[];
  names?: string[];
  /** Exactly these. Only a dual-stack cluster's findings have any. */
  families?: Family[];
  /** Left out, it is any above info. */
  severity?: Severity;
  scope?: 'cluster' | 'tenant';
}

/** A workload to restart, so many seconds into the hold. */
export interface Rollout {
  atSeconds: number;
  namespace: string;
  workload: string;
}

/** A function of the case to run once it is staged. Continuous probing must stay quiet throughout. */
export interface Step {
  run: string;
  holdSeconds: number;
  /** What a sweep must give after the hold. Left out, there is no sweep. */
  sweep?: Expectation[];
}

export interface Scenario {
  name: string;
  /** A file in test/lab/cases, without `.sh`. Left out, the cluster stays healthy. */
  fault?: string;
  expect: Expectation[];
  /** The kind of lab that it needs. Left out, it is `ipv4`. */
  stack?: Stack;
  /** How many nodes the case adds until it is healed. */
  addedNodes?: number;
  /** Whether the faulty node hosts a DNS replica. Left out, any node will do. */
  faultyNode?: 'with-dns' | 'without-dns';
  /** Unless this is set, the aggregator runs on another node than the faulty one. */
  aggregatorOnFaultyNode?: boolean;
  /** How long the findings may take to open, from the end of staging. */
  limitSeconds?: number;
  /** How long the verdict must then stand. Silence means something only after a wait. */
  holdSeconds?: number;
  /** The case is no fault but makes probes fail, so the status may be unknown until whydns has worked that out. */
  failsProbes?: boolean;
  /** How long the report must stay clean after healing. */
  aftermathSeconds?: number;
  rollouts?: Rollout[];
  /** All agents must be reporting while the fault lasts. */
  allAgentsReport?: boolean;
  /** The `whydns` command must answer while the fault lasts, and by this route alone too. */
  commandRoute?: 'proxy' | 'port-forward';
  /** Sweep as soon as the fault is staged, since a sweep waits out no grace period. */
  sweepFirst?: boolean;
  /** Only a sweep may give the findings: continuous probing is still in its grace period, and must stay quiet. */
  bySweep?: {
    /** What the sweep asks about. Left out, everything. */
    names?: string[];
    /** How long sweeps may miss the fault, where whydns has first to discover a resource type. */
    discoverySeconds?: number;
    steps?: Step[];
  };
  /** The case's `repair` must clear the findings, while its objects are still there. */
  repairs?: boolean;
  /** Restarts the aggregator with this grace period for hosts, and afterwards without. */
  hostGraceSeconds?: number;
  /** How long nothing may open, from the end of staging. */
  silentSeconds?: number;
  /** Begins by removing whydns and applying the manifest, and checks that install. */
  installs?: boolean;
  /** Takes the place of the usual steps, and heals whatever it stages. */
  judge?(trial: Trial): Promise<void>;
  /** Why it cannot run here, if so. */
  whySkipped?(): Promise<string | undefined>;
  /** What the fix of the first finding must say. */
  fixSays?: RegExp;
  /** Runs the findings' commands and their runbooks' steps even without `--commands`. */
  triesCommands?: boolean;
  /** Part of the share that CI runs. */
  ci?: boolean;
  /** Runs only in CI or by name, as the short form of another. */
  shortForm?: boolean;
}

/** What a scenario has shown so far. It is filled in step by step, so that a failure keeps the earlier figures. */
export interface Outcome {
  scenario: string;
  expected: Expectation[];
  found: string[];
  verdictSeconds?: number;
  clearSeconds?: number;
  sweepSeconds?: number;
  failure?: string;
  /** Why it did not run. */
  skipped?: string;
}
