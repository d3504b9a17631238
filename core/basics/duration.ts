const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const PART = /(\d+(?:\.\d+)?|\.\d+) ?(ms|s|m|h) ?/gy;

/** Milliseconds, from a time as Kubernetes writes it, such as 500ms, 1.5h or 1m30s. Only 0 needs no unit. */
export function readDuration(text: string): number | undefined {
  if (text === '0') return 0;
  const parts = [...text.toLowerCase().matchAll(PART)];
  if (parts.length === 0 || parts.map(([part]) => part).join('').length !== text.length) return undefined;
  return parts.reduce((ms, [, amount, unit = '']) => ms + Number(amount) * (UNIT_MS[unit] ?? 0), 0);
}
