// Makes saved evidence fit a size, by leaving out what matters least. It reads the series twice, one at a time: first
// to learn what each cut would save, and then to make as few cuts as will do.
import { hash } from '../basics/hash.ts';
import type { Probe } from '../probes/probe.ts';
import type { LeftOut } from './left-out.ts';
import { FAILURES_TO_CONFIRM, type Series } from './series.ts';
import { QUICK_MS, type Shelf, shelfOf } from './series-index.ts';

/** The nodes fall into this many lots, and each step takes one lot after another. Those of the last lot stay whole. */
const LOTS = 16;
const STEPS = { oldPasses: 0, passing: 1, oldFailures: 2, failing: 3, near: 4 };
/** A finding that blames every node is shown well enough by a few. */
const SPARED_PER_FINDING = 20;
/** Enough to reach back from before a probe's timeout and its repeat. */
const CONTROL_AGE_MS = 7000;

/** These do not grow with the nodes, and each may be the only witness of its fault. */
const FEW: ReadonlySet<Shelf> = new Set<Shelf>([
  'dns suffix',
  'dns upstream',
  'dns egress',
  'dns zone',
  'dns extra',
  'dns aaaa-outside',
  'dns outside-tcp',
  'target',
  'reload',
  'pod-dial',
]);

export interface Trimming {
  now: number;
  findings: readonly { severity: string; nodes?: string[]; names?: string[] }[];
  /** The ids of the probes that the causes compare failures with, where those are known. */
  controls?: ReadonlySet<string>;
  /** Its share of the room, as it will be written. */
  weigh(series: Series): number;
}

export interface Trimmer {
  /** Takes note of a series, which stands for this many. */
  measure(series: Series, standsFor?: number): void;
  /** Gives what stays of the series, once they are measured, and counts the rest into `leftOut`. */
  fit(all: Iterable<Series>, room: number, leftOut: LeftOut): Iterable<Series>;
}

/** What is left of a series once the cut of this rank is made. */
type Cut = [rank: number, left: Series | undefined];

const hasFailed = ({ failures, samples }: Series): boolean => failures > 0 || samples.some(({ fault }) => fault);

/** It passes, and ran well ahead of its turn, as a control does. */
function wasHurried({ failures, samples, everyMs = 0 }: Series): boolean {
  const [before, last] = samples.slice(-2);
  return failures === 0 && before !== undefined && last !== undefined && last.at - before.at < everyMs / 2;
}

function subjectsOf(probe: Probe): (string | undefined)[] {
  if (probe.kind === 'host') return [probe.node, probe.host.name];
  if (probe.kind === 'dns') return [probe.node, probe.name, probe.owner];
  return [probe.node, 'peer' in probe ? probe.peer : undefined];
}

export function createTrimmer({ now, findings, controls, weigh }: Trimming): Trimmer {
  const lists = findings
    .filter(({ severity }) => severity !== 'info')
    .flatMap(({ nodes = [], names = [] }) => [nodes, names]);
  const blamed = new Set<string | undefined>(lists.flat());
  const spared = new Set<string | undefined>(lists.flatMap((all) => all.slice(0, SPARED_PER_FINDING)));
  const savings: number[] = Array(Object.keys(STEPS).length * LOTS).fill(0);
  let total = 0;

  function cutsOf(series: Series): Cut[] {
    const { probe, samples, everyMs } = series;
    const lot = Math.max(hash(probe.node) % LOTS, 'peer' in probe ? hash(probe.peer) % LOTS : 0);
    const at = (step: number): number => step * LOTS + lot;
    const subjects = subjectsOf(probe);
    const isNear = subjects.some((subject) => spared.has(subject));
    // A failure is judged by what was asked beside it, and by the kernels at both ends of its path.
    const isControl =
      everyMs === undefined || probe.kind === 'inspect' || (controls?.has(probe.id) ?? wasHurried(series));
    if (isNear || isControl || lot === LOTS - 1 || FEW.has(shelfOf(probe))) {
      const order = isNear ? LOTS - 1 : hash(probe.node) % (LOTS - 1);
      return [[STEPS.near * LOTS + order, undefined]];
    }
    const last: Cut = [at(STEPS.failing), undefined];
    if (hasFailed(series)) {
      // Where some runs pass, their share is the evidence.
      const isAlike = samples.every(({ fault }) => fault === samples[0]?.fault);
      const latest = { ...series, samples: samples.slice(-FAILURES_TO_CONFIRM) };
      return isAlike ? [[at(STEPS.oldFailures), latest], last] : [last];
    }
    // Without what works at a node, its failures would be taken for another fault. So they go together.
    const gone: Cut = subjects.some((subject) => blamed.has(subject)) ? last : [at(STEPS.passing), undefined];
    // A slow path shows by how often it is slow.
    if (samples.some(({ rttMs }) => rttMs >= QUICK_MS)) return [gone];
    const earlier = controls ? undefined : samples.findLast((sample) => sample.at <= now - CONTROL_AGE_MS);
    const kept = samples.filter((sample) => sample === earlier || sample === samples.at(-1));
    return [[at(STEPS.oldPasses), { ...series, samples: kept }], gone];
  }

  return {
    measure(series, standsFor = 1) {
      let weight = weigh(series);
      total += weight * standsFor;
      for (const [rank, left] of cutsOf(series)) {
        const rest = !left ? 0 : left.samples.length === series.samples.length ? weight : weigh(left);
        savings[rank] = (savings[rank] ?? 0) + (weight - rest) * standsFor;
        weight = rest;
      }
    },
    *fit(all, room, leftOut) {
      let cuts = 0;
      for (let excess = total - room; excess > 0 && cuts < savings.length; cuts++) excess -= savings[cuts] ?? 0;
      for (const series of all) {
        const [, left] = (cuts > 0 && cutsOf(series).findLast(([rank]) => rank < cuts)) || [0, series];
        if (!left) leftOut[hasFailed(series) ? 'failing' : 'passing']++;
        else {
          leftOut.samples += series.samples.length - left.samples.length;
          yield left;
        }
      }
    },
  };
}
