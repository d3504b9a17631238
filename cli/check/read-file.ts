import { createReadStream } from 'node:fs';
import { CliError } from '../terminal/exit.ts';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission denied',
};

export function labelOf(path: string): string {
  return path === '-' ? 'standard input' : path;
}

/** Reads as a stream, so that the bound holds for a pipe or a device too. `-` is standard input. */
export async function readBounded(path: string, maxBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > maxBytes) throw new Error(`it is over the limit of ${maxBytes / 1024} KiB`);
      chunks.push(chunk);
    }
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new CliError(`Cannot read ${labelOf(path)}: ${REASONS[code] ?? message}.`);
  }
  return Buffer.concat(chunks);
}
