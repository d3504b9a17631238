import { createReadStream, createWriteStream, existsSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip, gunzipSync } from 'node:zlib';
import { messageOf } from '../../core/api/api-error.ts';
import { CliError } from '../terminal/exit.ts';

export const MAX_BUNDLE_BYTES = 256 << 20;
export const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

export function tooLargeToSave(maxBytes: number = MAX_BUNDLE_BYTES): CliError {
  return new CliError(
    `Even without its samples, the evidence is over ${maxBytes / 2 ** 20} MiB, the limit for a bundle.`,
    'Save the report with "whydns status --output json". The aggregator serves all evidence at /api/v1/evidence.',
  );
}

/** `-` is standard input. The limit holds both before and after unpacking. */
export async function readBundleFile(file: string, maxBytes = MAX_BUNDLE_BYTES): Promise<string> {
  const tooLarge = new CliError(`${file} holds over ${maxBytes / 2 ** 20} MiB, the limit for a bundle.`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of file === '-' ? process.stdin : createReadStream(file)) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      chunks.push(chunk);
    }
  } catch (error) {
    throw new CliError(`Cannot read ${file}: ${messageOf(error)}`);
  }
  if (bytes > maxBytes) throw tooLarge;
  const content = Buffer.concat(chunks);
  if (!content.subarray(0, 2).equals(GZIP_MAGIC)) return content.toString();
  try {
    return gunzipSync(content, { maxOutputLength: maxBytes }).toString();
  } catch (error) {
    throw error instanceof RangeError ? tooLarge : new CliError(`${file} is damaged: ${messageOf(error)}`);
  }
}

const exists = (file: string): CliError => new CliError(`${file} exists. Choose another name, or pass --force.`);

/** So that nobody waits for a sweep whose evidence cannot be saved. */
export function requireNewFile(file: string): void {
  if (file !== '-' && existsSync(file)) throw exists(file);
}

/** `-` is standard output. Evidence of a past fault cannot be had again, so no file is replaced unasked. */
export async function writeBundleFile(file: string, pieces: Iterable<string>, replace: boolean): Promise<void> {
  if (file === '-') {
    for (const piece of pieces) await new Promise((sent) => (process.stdout.write(piece, sent) ? sent(true) : 0));
    return;
  }
  const packing = file.endsWith('.gz') ? [createGzip()] : [];
  const output = createWriteStream(file, { flags: replace ? 'w' : 'wx', mode: 0o600 });
  await pipeline([Readable.from(pieces), ...packing, output]).catch((error) => {
    throw error.code === 'EEXIST' ? exists(file) : new CliError(`Cannot write ${file}: ${messageOf(error)}`);
  });
}
