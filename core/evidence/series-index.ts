// The ways in which diagnosis looks for series, kept up to date so that it need not walk them all.
import type { ShelfOf } from '../kinds/kind.ts';
import type { Probe } from '../probes/probe.ts';
import type { Series } from './series.ts';

export type Shelf = ShelfOf<Probe>;

export interface SeriesIndex {
  /** The same list until one joins or leaves it. */
  planned(shelf: Shelf): Series[];
  followUps: ReadonlySet<Series>;
  /** Those with a failure among their samples. */
  troubled: ReadonlySet<Series>;
  /** Those with a reply among their samples that was not quick. */
  sluggish: ReadonlySet<Series>;
}

export interface WritableIndex extends SeriesIndex {
  add(series: Series): void;
  remove(series: Series): void;
  sampled(series: Series): void;
}

export const QUICK_MS = 50;

export const shelfOf = (probe: Probe): Shelf => (probe.kind === 'dns' ? `dns ${probe.purpose}` : probe.kind);

export function createIndex(all: Iterable<Series> = []): WritableIndex {
  const shelves = new Map<Shelf, Set<Series>>();
  const lists = new Map<Shelf, Series[]>();
  const followUps = new Set<Series>();
  const troubled = new Set<Series>();
  const sluggish = new Set<Series>();

  function sampled(series: Series): void {
    if (series.failingSince !== undefined || series.samples.some(({ fault }) => fault !== undefined))
      troubled.add(series);
    else troubled.delete(series);
    if (series.samples.some(({ fault, rttMs }) => !fault && rttMs >= QUICK_MS)) sluggish.add(series);
    else sluggish.delete(series);
  }

  function add(series: Series): void {
    const shelf = shelfOf(series.probe);
    if (series.everyMs === undefined) followUps.add(series);
    else {
      shelves.set(shelf, (shelves.get(shelf) ?? new Set<Series>()).add(series));
      lists.delete(shelf);
    }
    if (series.samples.length > 0) sampled(series);
  }

  for (const series of all) add(series);
  return {
    followUps,
    troubled,
    sluggish,
    add,
    sampled,
    remove(series) {
      const shelf = shelfOf(series.probe);
      if (shelves.get(shelf)?.delete(series)) lists.delete(shelf);
      followUps.delete(series);
      troubled.delete(series);
      sluggish.delete(series);
    },
    planned(shelf) {
      const list = lists.get(shelf) ?? [...(shelves.get(shelf) ?? [])];
      lists.set(shelf, list);
      return list;
    },
  };
}
