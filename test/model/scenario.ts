import type { Assessment } from '../../core/loop/monitor.ts';
import { buildReport, presentFinding, type Report } from '../../core/report/report.ts';
import { reportText } from '../../core/report/report-text.ts';
import { describe, differences, forbiddenFindings, isAboveInfo } from '../cluster/report.ts';
import type { Expectation } from '../cluster/scenario.ts';
import type { Fault } from './fault.ts';
import { createModel, type Model, type ModelOptions, SEED } from './model.ts';

export interface Scenario extends ModelOptions {
  /** In place from the start. */
  given?: Fault[];
  faults: Fault[];
  /** Any other finding above info fails the scenario, at any tick. */
  expect: Expectation[];
  openSeconds?: number;
  holdSeconds?: number;
}

const OPEN_SECONDS = 30;
const CLEAR_SECONDS = 60;
// Longer than any cause holds back its finding.
const HOLD_SECONDS = 15;

type Judge = (assessment: Assessment) => string[];

export const exactly =
  (expect: Expectation[]): Judge =>
  (assessment) =>
    differences(buildReport(assessment), expect);

/** Runs the model, and throws as soon as a finding above info is no part of what is allowed. */
export function watch(model: Model, allowed: Expectation[]) {
  const { clock } = model.cluster;

  async function run(what: string, seconds: number, judge: Judge, until: boolean): Promise<Report> {
    const start = clock.now();
    for (;;) {
      const assessment = await model.tick();
      const elapsed = (clock.now() - start) / 1000;
      // Only the findings, as a whole report at every tick would double the time.
      const findings = assessment.findings.filter(isAboveInfo).map((each) => presentFinding(each, assessment.snapshot));
      const forbidden = forbiddenFindings({ findings } as Report, allowed).map((each) => `forbidden ${describe(each)}`);
      const over = elapsed >= seconds;
      const problems = until && !over && elapsed % 1 !== 0 ? ['between looks'] : judge(assessment);
      if (forbidden.length > 0 || (problems.length > 0 && (over || !until))) {
        const why = (forbidden.length > 0 ? forbidden : problems).join('; ');
        throw new Error(`${what}, after ${elapsed} s: ${why}\n${reportText(buildReport(assessment))}`);
      }
      if (until ? problems.length === 0 : over) return buildReport(assessment);
    }
  }

  return {
    until: (what: string, seconds: number, judge: Judge): Promise<Report> => run(what, seconds, judge, true),
    hold: (what: string, seconds: number, judge: Judge = () => []): Promise<Report> => run(what, seconds, judge, false),
  };
}

/** A model whose report is healthy, and whose probes have drifted out of step. */
export async function healthyModel({ given = [], ...options }: ModelOptions & Pick<Scenario, 'given'>): Promise<Model> {
  const model = createModel(options);
  for (const fault of given) model.stage(fault);
  await watch(model, []).hold('starting', 7 + (SEED % 10) / 2);
  await watch(model, []).until('starting', OPEN_SECONDS, exactly([]));
  return model;
}

/** The findings above info stay open, with the ids and starts that they have in `report`. */
export function sameFindings(report: Report): Judge {
  const gist = (findings: Report['findings']): string =>
    String(
      findings
        .filter(isAboveInfo)
        .map(({ id, since }) => `${id} since ${since}`)
        .sort(),
    );
  const before = gist(report.findings);
  return ({ findings, snapshot }) =>
    gist(findings.map((each) => presentFinding(each, snapshot))) === before ? [] : [`no longer just ${before}`];
}

/** Stages the faults, awaits the verdict, heals them and awaits a healthy report. Returns the verdict. */
export async function play(scenario: Scenario): Promise<Report> {
  const { faults, expect, openSeconds = OPEN_SECONDS, holdSeconds = HOLD_SECONDS } = scenario;
  const model = await healthyModel(scenario);
  const watching = watch(model, expect);
  const heals = faults.map(model.stage);
  const opened = await watching.until('opening', openSeconds, exactly(expect));
  await watching.hold('holding', holdSeconds, sameFindings(opened));
  const verdict = await watching.until('after the hold', OPEN_SECONDS, exactly(expect));
  for (const heal of heals) heal();
  await watching.until('clearing', CLEAR_SECONDS, exactly([]));
  await watch(model, []).hold('after clearing', 5);
  return verdict;
}
