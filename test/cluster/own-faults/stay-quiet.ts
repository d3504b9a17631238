// The steps that the judges here are made of. The cluster itself is healthy, so each forbids any finding.
import { forgetAggregator, readReport } from '../api.ts';
import { checkSweep } from '../check-sweep.ts';
import { eventually } from '../clock.ts';
import { AGENTS } from '../lab.ts';
import { describe, differences, type Report } from '../report.ts';
import type { Trial } from '../trial.ts';
import { type Check, watch } from '../watch.ts';

const START_LIMIT_SECONDS = 30;
const RECOVERY_LIMIT_SECONDS = 45;
/** Three rounds, in which what a fault left behind would open a finding. */
const AFTERMATH_SECONDS = 15;
/** The findings that are true of the lab at rest. Its Corefile has no lameduck. */
const USUAL_CODES = ['ndots-overhead', 'dns-fragile'];

export const quietly = watch([]);

/** Not even an info finding may blame the cluster for our own trouble. */
export const blamesNothing: Check = ({ findings }) =>
  findings.filter(({ code }) => !USUAL_CODES.includes(code)).map((finding) => `${describe(finding)} is open`);

export const allWell: Check = (report) => [...differences(report, [], AGENTS), ...blamesNothing(report)];

export const isUnknown: Check = ({ status }) => (status === 'unknown' ? [] : [`status is ${status}`]);

/** The report owns up to a gap at this node. */
export function admits(node: string, network: 'pod' | 'host', reason: RegExp): Check {
  const fits = (gap: Report['notChecked'][number]) =>
    gap.check === `the ${network} network` && gap.nodes.includes(node) && reason.test(gap.reason);
  return (report) => (report.notChecked.some(fits) ? [] : [`no ${reason} for the ${network} network of ${node}`]);
}

export const all =
  (...checks: Check[]): Check =>
  (report) =>
    checks.flatMap((check) => check(report));

/** For work that replaces the aggregator, during which there is no report to read. */
export async function withNewAggregator(work: Promise<unknown>): Promise<void> {
  await work;
  forgetAggregator();
  await eventually('report', START_LIMIT_SECONDS, () => readReport().then(Boolean, () => false));
}

export async function awaitAllWell(limitSeconds: number = RECOVERY_LIMIT_SECONDS): Promise<number> {
  return (await quietly.until('recovery', limitSeconds, allWell)).seconds;
}

/** All agents come back by themselves and stay, and a sweep gets an answer from each. */
export async function recover({ outcome }: Trial, limitSeconds?: number): Promise<void> {
  outcome.clearSeconds = await awaitAllWell(limitSeconds);
  await quietly.hold(AFTERMATH_SECONDS, allWell);
  outcome.sweepSeconds = (await quietly.during(checkSweep('sweep', [], { agents: AGENTS, evidence: true }))).seconds;
}
