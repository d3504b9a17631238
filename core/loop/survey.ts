// The long part of a complete sweep. It runs each probe that an ordinary sweep may have no time for, and judges nothing.
import { type Steps, visit } from '../basics/steps.ts';
import { canRun } from '../evidence/runnable.ts';
import { FAILURES_TO_CONFIRM } from '../evidence/series.ts';
import { type Shelf, shelfOf } from '../evidence/series-index.ts';
import { judge, sameTarget } from '../kinds/traits.ts';
import { asksAnything, focusPlan, type SweepRequest } from '../plan/focus.ts';
import { followGroups } from '../probes/groups.ts';
import type { Outcome } from '../probes/outcome.ts';
import { isSparse, type PlannedProbe, type Probe } from '../probes/probe.ts';
import type { Budget } from './budget.ts';
import { sweepRates } from './sweep-rates.ts';
import { createWaitingLines } from './waiting-lines.ts';
import { inTurns, type Situation, type World } from './world.ts';

// In timeouts. At the default of 2 s: a turn every 250 ms, and a look at a changed plan every 5 s.
const TURN = 0.125;
const REPLAN = 2.5;
// Three confirm a failure, and one more is for what joined the plan meanwhile.
const MAX_PASSES = 4;
const TRIES_WITHOUT_RESULT = 2;

export interface Surveyed {
  probe: Probe;
  tries: number;
  /** At most one for each pass. Only the last may be a success. */
  outcomes: Outcome[];
}

export interface Survey {
  /** By id. What has left the plan is forgotten, so this is bounded as the plan is. */
  probes: ReadonlyMap<string, Surveyed>;
  /** Those whose latest run failed. */
  failing: ReadonlySet<Surveyed>;
}

export interface SurveyProgress extends Survey {
  done: number;
  /** At the whole budget. */
  seconds: number;
}

/** What a node's kernel or a replica's metrics show is judged even when the probe passes, so it must be fresh. */
const isReading = ({ kind }: Probe): boolean => kind === 'inspect' || kind === 'reload';

/** It ends early once `onTurn` gives false. */
export async function survey(
  world: World,
  request: SweepRequest,
  budget: Budget,
  onTurn: (progress: SurveyProgress) => boolean,
): Promise<Survey> {
  const probes = new Map<string, Surveyed>();
  const failing = new Set<Surveyed>();
  const answering = new Set<Shelf>();
  const changesOf = followGroups();
  let read: Pick<Situation, 'plan' | 'settings' | 'now'> | undefined;
  let running = 0;

  function forget(id: string): void {
    const known = probes.get(id);
    if (known) failing.delete(known);
    probes.delete(id);
  }

  function* follow(situation: Situation): Steps {
    const { plan, settings, now } = situation;
    if (read?.settings === settings && (read.plan === plan || now - read.now < REPLAN * settings.timeoutMs)) return;
    read = { plan, settings, now };
    const groups = settings.paused ? [] : yield* focusPlan(situation, request);
    yield;
    // What was asked about is the first group.
    const isFocused = asksAnything(request);
    const { added, removed } = changesOf(isFocused ? groups.slice(0, 1) : groups);
    const takesTurns = (each: PlannedProbe): boolean => isFocused || each.rotating || isSparse(each, settings);
    const kept = new Set<string>();
    yield* visit(added, (group) => {
      for (const { probe } of group.filter((each) => takesTurns(each) && !isReading(each.probe))) {
        const known = probes.get(probe.id);
        if (removed.length > 0) kept.add(probe.id);
        if (known && sameTarget(known.probe, probe)) known.probe = probe;
        else {
          forget(probe.id);
          probes.set(probe.id, { probe, tries: 0, outcomes: [] });
        }
      }
    });
    yield* visit(removed, (group) => {
      for (const { probe } of group) if (!kept.has(probe.id)) forget(probe.id);
    });
  }

  function isDue(each: Surveyed): boolean {
    const { probe, tries, outcomes } = each;
    if (outcomes.length > 0)
      return failing.has(each) && outcomes.length < FAILURES_TO_CONFIRM - +(probe.kind === 'host');
    // Where no probe of a kind has a result, as when the API server denies the calls, a second try is in vain.
    return tries === 0 || (tries < TRIES_WITHOUT_RESULT && answering.has(shelfOf(probe)));
  }

  function start(each: Surveyed): void {
    const { probe } = each;
    each.tries++;
    running++;
    void world.run(probe).then((outcome) => {
      running--;
      if (!outcome || probes.get(probe.id) !== each) return;
      answering.add(shelfOf(probe));
      each.outcomes = each.outcomes.concat(outcome);
      if (judge(probe, outcome)) failing.add(each);
      else failing.delete(each);
    });
  }

  for (let pass = 0; pass < MAX_PASSES; pass++) {
    read = undefined;
    const before = world.situation();
    await inTurns(world, follow(before));
    const lines = createWaitingLines<Surveyed>(sweepRates(before));
    const enter = (each: Surveyed): void => {
      if (isDue(each) && canRun(each.probe, before.topology)) lines.add(each, each.probe);
    };
    await inTurns(world, visit(probes.values(), enter));
    if (lines.size() === 0) break;

    while (lines.size() + running > 0) {
      await inTurns(world, follow(world.situation()));
      const done = Math.max(0, probes.size - (pass === 0 ? lines.size() + running : 0));
      if (!onTurn({ probes, failing, done, seconds: lines.seconds() })) return { probes, failing };
      const situation = world.situation();
      const rates = sweepRates(situation);
      lines.serve((each) => {
        if (probes.get(each.probe.id) !== each || !canRun(each.probe, situation.topology)) return true;
        const mayStart = budget(each.probe, situation.now, rates);
        if (mayStart) start(each);
        return mayStart;
      });
      await world.sleep(TURN * situation.settings.timeoutMs);
    }
  }
  return { probes, failing };
}
