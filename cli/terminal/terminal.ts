import { plain } from '../../core/basics/text.ts';

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
const MIN_COLUMNS = 40;
const MAX_COLUMNS = 120;
const PROGRESS_EVERY_MS = 200;
const SPINNER = '|/-\\';

export type Style = keyof typeof STYLES;
export type Paint = (text: string, ...styles: Style[]) => string;
type Stream = Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

/** Colours only a terminal, unless FORCE_COLOR is set. NO_COLOR always wins. */
export function painter(stream: Stream = process.stdout, env: NodeJS.ProcessEnv = process.env): Paint {
  const wanted = env.FORCE_COLOR ? env.FORCE_COLOR !== '0' : stream.isTTY && env.TERM !== 'dumb';
  if (env.NO_COLOR || !wanted) return (text) => text;
  return (text, ...styles) => `\x1b[${styles.map((style) => STYLES[style]).join(';')}m${text}\x1b[0m`;
}

/** Lines into a pipe stay whole, for grep. */
export function widthOf(stream: Stream = process.stdout): number {
  return stream.isTTY && stream.columns ? Math.max(MIN_COLUMNS, Math.min(MAX_COLUMNS, stream.columns)) : Infinity;
}

export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** `text` after `lead`, with further lines indented to match. */
export function hanging(lead: string, text: string, width = widthOf()): string[] {
  return wrap(plain(text, 2000), width - lead.length).map((line, at) => (at ? ' '.repeat(lead.length) : lead) + line);
}

export const showsProgress = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** A remark beside the result, on stderr. */
export function warn(text: string): void {
  // A progress line may be showing.
  const clear = showsProgress() ? '\r\x1b[K' : '';
  process.stderr.write(`${clear}${painter(process.stderr)(plain(text, 1000), 'yellow')}\n`);
}

/** Shows one line on stderr while `work` runs, if that is a terminal. */
export async function withProgress<T>(
  label: string,
  work: (update: (label: string) => void) => Promise<T>,
): Promise<T> {
  const { stderr } = process;
  if (!showsProgress()) return work(() => {});
  const startedAt = performance.now();
  let text = label;
  let frame = 0;
  const timer = setInterval(() => {
    const seconds = Math.floor((performance.now() - startedAt) / 1000);
    const line = `${SPINNER[frame++ % SPINNER.length]} ${text} (${seconds} s)`;
    stderr.write(`\r\x1b[K${plain(line, (stderr.columns || MAX_COLUMNS) - 1)}`);
  }, PROGRESS_EVERY_MS);
  try {
    return await work((next) => {
      text = next;
    });
  } finally {
    clearInterval(timer);
    if (frame > 0) stderr.write('\r\x1b[K');
  }
}
