export const DAY_MS = 86_400_000;

/** A bare date means the end of that day, in UTC. A time needs its zone. */
export function readExpiry(value: string): number | undefined {
  const [, day, time] = /^(\d{4}-\d\d-\d\d)([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?$/i.exec(value) ?? [];
  const midnight = Date.parse(day ?? '');
  if (Number.isNaN(midnight) || !new Date(midnight).toISOString().startsWith(day ?? '')) return undefined;
  return time ? Date.parse(value) || undefined : midnight + DAY_MS;
}
