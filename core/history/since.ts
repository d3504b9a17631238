import { z } from 'zod';
import { readDuration } from '../basics/duration.ts';

export const SINCE_FORMS = 'a length of time such as 30m, 2h or 3d, or a time such as 2026-01-31T03:00:00Z';

const DAYS = /^(\d+(?:\.\d+)?) ?d ?/i;
const MOMENT = z.union([
  z.iso.datetime({ offset: true }),
  z.iso.datetime({ offset: true, precision: -1 }),
  z.iso.date(),
]);

/** The moment that the text stands for, counted back from `now` if it is a length. */
export function readSince(typed: string, now: number): number | undefined {
  const text = typed.trim();
  const agoMs = readDuration(text.replace(DAYS, (_, days) => `${days * 24}h`));
  if (agoMs !== undefined) return Math.max(0, now - agoMs);
  const moment = text.toUpperCase().replace(' ', 'T');
  return MOMENT.safeParse(moment).success ? Date.parse(moment) : undefined;
}
