// Starts a complete sweep and asks after it until it ends. No request is long, so no proxy's limit can cut it off.
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../core/api/api-error.ts';
import { count, duration, list } from '../../core/basics/words.ts';
import type { RunningSweep } from '../../core/loop/sweeps.ts';
import type { SweepRequest } from '../../core/plan/focus.ts';
import { type Aggregator, connectToAggregator, RefusedError } from '../connect/connection.ts';
import type { Kube } from '../kube/api.ts';
import type { Call } from '../kube/exchange.ts';
import { CliError } from '../terminal/exit.ts';
import { catchInterruptions } from '../terminal/interruptions.ts';
import { showsProgress, warn } from '../terminal/terminal.ts';

const POLL_MS = 1000;
const POLL_TIMEOUT_MS = 15_000;
/** The aggregator keeps an unwatched sweep for two minutes. */
const OUT_OF_TOUCH_MS = 110_000;
const LOG_EVERY_MS = 15_000;
const TOO_OLD = 'This aggregator is too old for --complete. Upgrade it, or sweep one --namespace at a time.';

export interface CompleteOptions {
  /** After this long it is stopped. */
  timeout?: number;
  evidence?: boolean;
  /** Credentials may expire during a long sweep, so they are read anew. */
  reconnect(): Promise<Kube>;
}

interface State {
  running?: RunningSweep[];
  report?: unknown;
}

function failingOf({ undecided, failing = [] }: RunningSweep): string {
  return `${count(undecided, 'probe')} failing so far (${list(failing, failing.length)})`;
}

export function progressLine(sweep: RunningSweep): string {
  const { stage, done, planned, undecided, secondsLeft } = sweep;
  const left = secondsLeft ? `, about ${duration(secondsLeft * 1000)} left` : '';
  if (stage === 'confirming') return `Sweeping: checking paths and cluster DNS, and confirming what failed${left}`;
  return `Sweeping: ${done} of ${planned} probes done${left}${undecided > 0 ? `, ${failingOf(sweep)}` : ''}`;
}

/** A log gets a line now and then, which also keeps a CI job from being ended for its silence. */
function createProgress(show: (text: string) => void): (sweep: RunningSweep) => void {
  let logged: { at: number; stage: RunningSweep['stage'] } | undefined;
  return (sweep) => {
    if (showsProgress()) return show(progressLine(sweep));
    if (logged && logged.stage === sweep.stage && performance.now() - logged.at < LOG_EVERY_MS) return;
    logged = { at: performance.now(), stage: sweep.stage };
    warn(progressLine(sweep));
  };
}

/** Gives the report, and the channel that works by then. */
export async function runCompleteSweep(
  first: Aggregator,
  { id, request, show }: { id: string; request: SweepRequest; show(text: string): void },
  { timeout = Number.POSITIVE_INFINITY, evidence, reconnect }: CompleteOptions,
): Promise<{ report: unknown; aggregator: Aggregator }> {
  const interruptions = catchInterruptions();
  const startedAt = performance.now();
  const progress = createProgress(show);
  let aggregator: Aggregator | undefined = first;
  let heardAt = startedAt;
  let probing: RunningSweep | undefined;
  let isStopping = false;

  function lost(...why: [string, ...string[]]): CliError {
    return new CliError(...why, ...(probing?.undecided ? [`It had ${failingOf(probing)}.`] : []));
  }

  async function follow(): Promise<{ report: unknown; aggregator: Aggregator }> {
    for (;;) {
      // The first Ctrl-C cuts the wait short, so that the sweep is stopped before a second one ends the command.
      await sleep(POLL_MS, undefined, { signal: isStopping ? undefined : interruptions.first }).catch(() => {});
      if (interruptions.second.aborted) return new Promise(() => {});
      if (!isStopping && (interruptions.first.aborted || performance.now() - startedAt >= timeout)) {
        isStopping = true;
        const hurry = interruptions.first.aborted ? ' Press Ctrl-C again to leave without it.' : '';
        warn(`Stopping the sweep. A report of what it has found follows within half a minute.${hurry}`);
      }
      let state: State;
      try {
        aggregator ??= await connectToAggregator(await reconnect());
        const call = { path: `/api/v1/sweeps?id=${id}`, timeoutMs: POLL_TIMEOUT_MS };
        state = await aggregator.json<State>(call);
        if (isStopping && state.running?.some((each) => each.id === id))
          state = await aggregator.json<State>({ ...call, path: `/api/v1/sweeps/stop?id=${id}`, body: {} });
      } catch (error) {
        if (error instanceof RefusedError && error.status === 500) throw lost(`The sweep failed. ${error.message}`);
        if (performance.now() - heardAt > OUT_OF_TOUCH_MS)
          throw lost(`Lost touch with the sweep for ${duration(OUT_OF_TOUCH_MS)}.`, messageOf(error));
        if (aggregator) warn(`${messageOf(error)} The sweep may still be running, so whydns is trying again.`);
        aggregator = undefined;
        continue;
      }
      heardAt = performance.now();
      if (state.report) return { report: state.report, aggregator };
      const ours = state.running?.find((each) => each.id === id);
      if (!ours) throw lost('The aggregator no longer has this sweep. It has probably restarted; sweep again.');
      if (ours.stage === 'probing') probing = ours;
      progress(ours);
    }
  }

  async function start(): Promise<void> {
    const path = `/api/v1/sweeps?id=${id}&wait=false${evidence ? '&evidence=true' : ''}`;
    const started = await first.json<State>({ path, body: request }).catch((error) => {
      throw error instanceof CliError && error.message.startsWith('complete:') ? new CliError(TOO_OLD) : error;
    });
    // One that ignored the field would answer with the report of an ordinary sweep.
    if (!started.running) throw new CliError(TOO_OLD);
  }

  const abandoned = new Promise<never>((_, reject) => {
    const leave = (): void => reject(lost('Interrupted. The aggregator ends the sweep by itself.'));
    interruptions.second.addEventListener('abort', leave);
  });
  return Promise.race([start().then(follow), abandoned]).finally(interruptions.release);
}

/** The sweep has taken minutes, so a busy aggregator or a broken connection must not cost its evidence. */
export async function readSweptEvidence(
  first: Aggregator,
  call: Call,
  { reconnect }: Pick<CompleteOptions, 'reconnect'>,
): Promise<unknown> {
  const startedAt = performance.now();
  let aggregator: Aggregator | undefined = first;
  for (let tries = 1; ; tries++) {
    try {
      aggregator ??= await connectToAggregator(await reconnect());
      return await aggregator.json(call);
    } catch (error) {
      const status = error instanceof RefusedError ? error.status : undefined;
      if (status === 404) throw new CliError('The aggregator no longer has the evidence of this sweep. Sweep again.');
      const mayPass = status === undefined || status === 429;
      if (!mayPass || performance.now() - startedAt > OUT_OF_TOUCH_MS) throw error;
      if (tries === 1) warn(`${messageOf(error)} Trying again for up to ${duration(OUT_OF_TOUCH_MS)}.`);
      if (status === undefined) aggregator = undefined;
      await sleep(POLL_MS);
    }
  }
}
