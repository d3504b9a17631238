import { distinct } from './collections.ts';

const MAX_LISTED = 4;

/** "a, b and c", or "a, b, c, d and 7 more". */
export function list(items: Iterable<string | undefined>, limit = MAX_LISTED): string {
  const all = distinct(items);
  const shown = all.length > limit + 1 ? [...all.slice(0, limit), `${all.length - limit} more`] : all;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

export function duration(ms: number): string {
  if (ms < 10) return `${ms.toFixed(1)} ms`;
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(ms < 10_000 ? 1 : 0))} s`;
  return ms < 7_200_000 ? `${Math.round(ms / 60_000)} min` : `${Math.round(ms / 3_600_000)} h`;
}

/** Goes before "cluster DNS lookups". */
export function share(fraction: number): string {
  if (fraction >= 1) return 'all';
  if (fraction < 0.01) return 'under 1% of';
  return Math.abs(fraction - 0.5) < 0.05 ? 'about half of all' : `about ${Math.round(fraction * 100)}% of all`;
}
