// Numbers and lengths of time, as the page words them.
import type { Tally } from '../../health.ts';

export const number = (amount: number): string => amount.toLocaleString('en');
export const count = (amount: number, noun: string): string => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;
export const total = ({ failing, suspect, unknown, ok }: Tally): number => failing + suspect + unknown + ok;
export const between = (from: string, to: string): number => Date.parse(to) - Date.parse(from);

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172_800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}
