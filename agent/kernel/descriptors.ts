import type { ReadKernelFile } from './files.ts';

/** How many descriptors this process may hold. Node has already raised that as far as it may. */
export function descriptorLimit(read: ReadKernelFile): number {
  return Number(/^Max open files +(\d+)/m.exec(read('/proc/self/limits') ?? '')?.[1] ?? Number.POSITIVE_INFINITY);
}
