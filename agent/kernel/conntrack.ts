import type { Conntrack } from '../../proto/gen/whydns/v1/agent_pb.ts';
import { type ReadKernelFile, readCount } from './files.ts';

export function readConntrack(read: ReadKernelFile): Omit<Conntrack, '$typeName'> | undefined {
  const max = readCount(read, '/proc/sys/net/netfilter/nf_conntrack_max');
  const count = readCount(read, '/proc/sys/net/netfilter/nf_conntrack_count');
  if (!max || count === undefined) return undefined;
  // One line a CPU, in hex. The columns differ between kernels.
  const [header = [], ...rows] = (read('/proc/net/stat/nf_conntrack') ?? '')
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  const total = (column: string): number =>
    rows.reduce((sum, row) => sum + (Number.parseInt(row[header.indexOf(column)] ?? '', 16) || 0), 0);
  return { count, max, drops: total('drop') + total('early_drop'), insertFailed: total('insert_failed') };
}
