import { loadavg } from 'node:os';
import type { Usage } from './usage.ts';

/** A row without a target is there for comparison. */
export interface Row {
  what: string;
  measured: string;
  target?: string;
  met?: boolean;
}

export function printTable(rows: Row[]): void {
  console.log('| What | Target | Measured | Met |\n|---|---|---|---|');
  for (const { what, target = '', measured, met } of rows) {
    console.log(`| ${what} | ${target} | ${measured} | ${met === undefined ? '' : met ? 'yes' : 'no'} |`);
  }
  console.log(`\nLoad average at the end: ${loadavg()[0]?.toFixed(1)}`);
}

export function describeUsage({ millicores, peakMiB }: Usage): string {
  return `${millicores.toFixed(1)} millicores, ${peakMiB.toFixed(1)} MiB`;
}

export function steadyRow(what: string, usage: Usage): Row {
  const met = usage.millicores <= 3 && usage.peakMiB <= 24;
  return { what, target: 'at most 3 millicores and 24 MiB', measured: describeUsage(usage), met };
}

/** The value of `--NAME=VALUE`. Other parts' options pass through, so none is an error. */
export function option(args: string[], name: string): string | undefined {
  return args.find((arg) => arg.startsWith(`--${name}=`))?.slice(name.length + 3);
}
