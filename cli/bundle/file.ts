import { createReadStream } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { gunzipSync, gzipSync } from 'node:zlib';
import { messageOf } from '../../core/api/api-error.ts';
import { MAX_ANSWER_BYTES } from '../kube/exchange.ts';
import { CliError } from '../terminal/exit.ts';

const GZIP_MAGIC = Buffer.of(0x1f, 0x8b);

export function tooLargeToSave(maxBytes: number = MAX_ANSWER_BYTES): CliError {
  return new CliError(
    `The evidence is over ${maxBytes / 2 ** 20} MiB, the limit for a bundle.`,
    'Save a narrower sweep with --node, --name or --namespace.',
  );
}

/** `-` is standard input. The limit holds both before and after unpacking. */
export async function readBundleFile(file: string, maxBytes = MAX_ANSWER_BYTES): Promise<string> {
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

/** `-` is standard output. Evidence of a past fault cannot be had again, so no file is replaced unasked. */
export async function writeBundleFile(
  file: string,
  text: string,
  replace: boolean,
  maxBytes: number = MAX_ANSWER_BYTES,
): Promise<void> {
  // What cannot be read again must not pass for saved.
  if (Buffer.byteLength(text) > maxBytes) throw tooLargeToSave(maxBytes);
  if (file === '-') {
    process.stdout.write(text);
    return;
  }
  const content = file.endsWith('.gz') ? gzipSync(text) : text;
  await writeFile(file, content, { flag: replace ? 'w' : 'wx', mode: 0o600 }).catch((error) => {
    throw new CliError(
      error.code === 'EEXIST'
        ? `${file} exists. Choose another name, or pass --force.`
        : `Cannot write ${file}: ${messageOf(error)}`,
    );
  });
}
