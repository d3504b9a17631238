// Remembers each path's runs of failures for longer than its samples are kept.
import { type Steps, visit } from '../../basics/steps.ts';
import type { Series } from '../../evidence/series.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import { runsOf, timeoutOf } from '../../kinds/index.ts';
import { kindOf } from '../../kinds/table.ts';
import type { Span } from './spans.ts';

/** Failures in a row on one path. */
export interface Spell extends Span {
  series: Series;
  failures: number;
  hasEnded: boolean;
}

export interface SpellLog {
  /** Takes in the samples that are final by now, and gives the spells that they end. */
  read(snapshot: Snapshot): Steps<Spell[]>;
  /** The recent ones, oldest first. */
  of(series: Series): Spell[];
}

/** A failure longer ago than this is no part of a pattern. */
export const MEMORY_ROUNDS = 36;
const SPELLS_KEPT = 8;

/** Too few of its samples are kept to look back on. */
export const hasShortHistory = ({ probe }: Pick<Series, 'probe'>): boolean => kindOf(probe).hasLargeSamples;

export function createSpellLog(): SpellLog {
  // Keyed by series, so that an entry goes when its series does.
  const logs = new WeakMap<Series, { readTo: number; spells: Spell[] }>();
  let forgetBefore = 0;

  return {
    of: (series) => logs.get(series)?.spells.filter(({ to }) => to >= forgetBefore) ?? [],
    *read({ index, now, settings }) {
      const ended: Spell[] = [];
      forgetBefore = now - MEMORY_ROUNDS * settings.roundMs;
      yield* visit(index.troubled, (series) => {
        const log = logs.get(series) ?? { readTo: 0, spells: [] };
        const hasNews = (series.lastFailedAt ?? 0) > log.readTo || log.spells.at(-1)?.hasEnded === false;
        if (!hasNews || runsOf(series.probe) || hasShortHistory(series)) return;
        logs.set(series, log);
        // A timeout is known later than the success of a run that began after it.
        const finalBefore = now - timeoutOf(series.probe, settings) - settings.timeoutMs / 4;
        for (const { at, fault } of series.samples) {
          if (at <= log.readTo) continue;
          if (!fault && at > finalBefore) break;
          log.readTo = at;
          const last = log.spells.at(-1);
          if (last && !last.hasEnded) {
            if (fault) Object.assign(last, { to: at, failures: last.failures + 1 });
            else ended.push(Object.assign(last, { hasEnded: true }));
          } else if (fault) {
            log.spells = [
              ...log.spells.slice(1 - SPELLS_KEPT),
              { series, from: at, to: at, failures: 1, hasEnded: false },
            ];
          }
        }
      });
      return ended;
    },
  };
}
