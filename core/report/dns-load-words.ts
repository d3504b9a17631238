import type { ReplicaLoad } from './dns-load.ts';

const rate = (value: number): number => (value < 10 ? Math.round(value * 10) / 10 : Math.round(value));

/** The command and the page say it alike. */
export function loadWords({ queriesPerSecond, errorsPerSecond = 0, share, notChecked }: Partial<ReplicaLoad>): string {
  if (queriesPerSecond === undefined) return `load not checked: ${notChecked}`;
  const balance = share === undefined ? '' : `, ${Math.round(100 * share)}% of the load`;
  return `${rate(queriesPerSecond)} queries/s, ${rate(errorsPerSecond)} errors/s${balance}`;
}
