// Tells a path that is dead in episodes from one that loses a share of its packets.
import type { Settings } from '../../cluster/settings.ts';
import type { Sample, Series } from '../../evidence/series.ts';
import type { Snapshot } from '../../evidence/snapshot.ts';
import { burstOf, isWatchedForLoss, NOTABLE_LOSS, runsOf } from '../../kinds/index.ts';
import { RUN_GAPS_PER_TIMEOUT } from '../../probes/burst.ts';
import type { Span } from './spans.ts';

const shareLost = ({ more }: Sample): number => (more?.burst ? more.burst.lost / more.burst.runs : 0);
const lostAll = (burst: Sample): boolean => shareLost(burst) === 1;
const lostSome = (burst: Sample): boolean => shareLost(burst) > NOTABLE_LOSS && !lostAll(burst);
const isPartial = (bursts: Sample[]): boolean => bursts.some(lostSome) && !bursts.some(lostAll);

// An episode of partial loss begins well before its last run of failures. Older loss belongs to another fault.
const LOSS_ROUNDS = 2;
const recent = (bursts: Sample[], { from }: Span, roundMs: number): Sample[] =>
  bursts.filter(({ at }) => at >= from - LOSS_ROUNDS * roundMs);

/** The bursts that speak for the episode. One across its edge loses a part of its packets, and would pass for loss. */
export function burstsOf(
  { probe, samples: all }: Series,
  episode: Span,
  hasFailed: boolean,
  { roundMs, timeoutMs }: Settings,
): Sample[] {
  const { from, to } = episode;
  const samples = recent(all, episode, roundMs);
  if (isPartial(samples)) return samples.filter(lostSome);
  if (!hasFailed && !samples.some(lostAll)) return samples;
  const takesMs = ((runsOf(probe) ?? 0) * timeoutMs) / RUN_GAPS_PER_TIMEOUT;
  return samples.filter((each) => each.at >= from && (each.at + takesMs <= to || (each.at <= to && lostAll(each))));
}

/** Whether these paths lose a share of their packets, or did until the episode ended. */
export function partialLoss(
  paths: Series[],
  episode: Span,
  { series, settings }: Snapshot,
): 'none' | 'goes on' | 'ended' {
  const watched = paths.map(({ probe }) => probe).filter(isWatchedForLoss);
  // A Service loses a share of its queries to a backend that is dead, so the direct paths say more.
  const direct = watched.filter((probe) => probe.kind !== 'dns' || probe.server.role === 'replica');
  const all = (direct.length > 0 ? direct : watched).map((probe) =>
    recent(series.get(burstOf(probe).id)?.samples ?? [], episode, settings.roundMs),
  );
  const lossy = all.filter(isPartial);
  if (lossy.length <= all.filter((bursts) => bursts.some(lostAll)).length / 2) return 'none';
  const since = lossy.flatMap((bursts) => bursts.slice(-1)).filter(({ at }) => at > episode.to);
  return since.filter((each) => shareLost(each) === 0).length * 2 > since.length ? 'ended' : 'goes on';
}
