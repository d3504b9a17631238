import type { ReadKernelFile } from './files.ts';

/** How many packets of that family this network stack has had to split. Undefined where it does not say. */
export function countFragmented(read: ReadKernelFile, isIpv6: boolean): number | undefined {
  const counters = new Map<string, string | undefined>();
  if (isIpv6) {
    for (const [, name = '', value] of read('/proc/net/snmp6')?.matchAll(/^Ip6(\w+)\s+(\d+)/gm) ?? [])
      counters.set(name, value);
  } else {
    const [names = [], values = []] = (read('/proc/net/snmp')?.match(/^Ip: .*/gm) ?? []).map((line) => line.split(' '));
    for (const [index, name] of names.entries()) counters.set(name, values[index]);
  }
  // A packet counts as failed when the device drops one of its fragments.
  const total = Number(counters.get('FragOKs')) + Number(counters.get('FragFails'));
  return Number.isNaN(total) ? undefined : total;
}
