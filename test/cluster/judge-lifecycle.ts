// Follows one finding through its Events, a mute, a bad config and a restart of the aggregator.
import { deepStrictEqual, ok } from 'node:assert/strict';
import { aggregatorPod, readEvidence, readReport } from './api.ts';
import { eventually } from './clock.ts';
import { restart } from './deploy.ts';
import { kubectl, lab, rolledOut } from './lab.ts';
import { describe, differences, relevantFindings } from './report.ts';
import type { Expectation } from './scenario.ts';
import type { Trial } from './trial.ts';
import { awaitHealthy, watch } from './watch.ts';

const OPEN_LIMIT_SECONDS = 30;
const CLEAR_LIMIT_SECONDS = 60;
const PROMPT_LIMIT_SECONDS = 10;
const INVALID: Expectation = { code: 'config-invalid' };

export async function restartAggregator(): Promise<void> {
  await restart('aggregator');
  await rolledOut('whydns', 'deployment/whydns-aggregator');
  await eventually('report', OPEN_LIMIT_SECONDS, () => readReport().then(Boolean, () => false));
}

async function readHistory(): Promise<{ code: string; since: string; until: string }[]> {
  const curl = ['curl', '-sSf', '-m', '10', '--noproxy', '*', 'http://127.0.0.1:8080/api/v1/history'];
  return JSON.parse(await lab('pod', 'whydns', (await aggregatorPod()).metadata.name, ...curl)).findings;
}

/** Selects them as `kubectl describe node` does. */
async function awaitEvent(node: string, reason: string, afterMs: number): Promise<void> {
  const selector = `involvedObject.kind=Node,involvedObject.name=${node},involvedObject.uid=${node},reason=${reason}`;
  await eventually(`Event ${reason} on ${node}`, PROMPT_LIMIT_SECONDS, async () => {
    const times = await kubectl('get', 'events', '-A', '--field-selector', selector, '-o=jsonpath={..eventTime}');
    return times.split(' ').some((time) => Date.parse(time) >= afterMs);
  });
}

export async function judgeLifecycle({ outcome, roles, act }: Trial): Promise<void> {
  const { expected } = outcome;
  const muted = expected.map((each): Expectation => ({ ...each, severity: 'info' }));
  const watching = watch([...expected, INVALID]);
  const reach = (what: string, limitSeconds: number, wanted: Expectation[]) =>
    watching.until(what, limitSeconds, (report) => differences(report, wanted));

  // An earlier scenario's Event for the same fault would hold this one back.
  await restartAggregator();
  await awaitHealthy(CLEAR_LIMIT_SECONDS);
  const startMs = Date.now();

  await act('stage');
  const verdict = await reach('verdict', OPEN_LIMIT_SECONDS, expected);
  outcome.found = relevantFindings(verdict.report, expected).map(describe);
  outcome.verdictSeconds = verdict.seconds;
  await awaitEvent(roles.faulty, 'OverlayBroken', startMs);

  await act('mute');
  await reach('mute', PROMPT_LIMIT_SECONDS, muted);
  await act('spoil');
  await reach('mute beside a bad config', PROMPT_LIMIT_SECONDS, [...muted, INVALID]);

  await act('repair');
  outcome.clearSeconds = await eventually('entry in the history', CLEAR_LIMIT_SECONDS, async () =>
    (await readHistory()).some(({ code, since }) => code === 'overlay-broken' && Date.parse(since) >= startMs),
  );
  await awaitEvent(roles.faulty, 'OverlayBrokenCleared', startMs);

  const history = await readHistory();
  await restartAggregator();
  await reach('bad config after the restart', OPEN_LIMIT_SECONDS, [INVALID]);
  deepStrictEqual(await readHistory(), history, 'the restart changed the history');
  const { settings } = (await readEvidence()) as { settings: { mutes: unknown[] } };
  ok(settings.mutes.length === 1, 'the restart lost the last good config');

  await act('heal');
  await awaitHealthy(CLEAR_LIMIT_SECONDS);
}
