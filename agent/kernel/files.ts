import { closeSync, openSync, readSync } from 'node:fs';

/** A file under /proc or /sys. Undefined where it cannot be read whole. */
export type ReadKernelFile = (path: string) => string | undefined;

/** A routing table of 25,000 entries. */
const MAX_BYTES = 4 << 20;
const page = Buffer.allocUnsafe(4096);

/** Undefined for what is no whole number, or too large for a message, which would then fail to be sent. */
export function readCount(read: ReadKernelFile, path: string): number | undefined {
  const text = read(path)?.trim() ?? '';
  return /^\d+$/.test(text) && Number(text) < 2 ** 32 ? Number(text) : undefined;
}

export const readKernelFile: ReadKernelFile = (path) => {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    let text = '';
    while (text.length <= MAX_BYTES) {
      const bytes = readSync(descriptor, page);
      if (bytes === 0) return text;
      text += page.toString('latin1', 0, bytes);
    }
    return undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
};
