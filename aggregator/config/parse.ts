import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit, type YAMLError } from 'yaml';
import type { z } from 'zod';
import { messageOf } from '../../core/api/api-error.ts';
import { findExcess, MAX_ALIASES } from './bounds.ts';
import { type Config, configSchema, muteSchema } from './schema.ts';

export const MAX_CONFIG_BYTES = 128 * 1024;
const MAX_PROBLEMS = 5;

export type Parsed = { config: Config } | { problems: string[] };

type Path = PropertyKey[];

function keyOf(path: Path): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index ? '.' : ''}${String(part)}`))
    .join('');
}

/** Of the key, or of the nearest thing around it that is in the file. */
function offsetOf(document: Document, path: Path): number {
  if (path.length === 0) return document.contents?.range?.[0] ?? 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

function pathsOf(issue: z.core.$ZodIssue): Path[] {
  return issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
}

/** YAML makes 7 of 007 and 1.1 of 1.10. The schema knows which keys take a number or a boolean. */
function keepAsTyped(document: Document): void {
  visit(document, {
    Scalar(_, node) {
      if (node.value !== null && typeof node.value !== 'symbol') node.value = node.source ?? node.value;
    },
  });
}

function withoutFaultyMutes(value: unknown): unknown {
  const { mutes } = (value ?? {}) as { mutes?: unknown };
  if (!Array.isArray(mutes)) return value;
  return { ...(value as object), mutes: mutes.filter((mute) => muteSchema.safeParse(mute).success) };
}

function explain({ code, message, pos }: YAMLError, text: string): string {
  if (text.startsWith('```', pos[0])) return 'remove the ``` lines, which are Markdown';
  if (code === 'MULTIPLE_DOCS') return 'a second document begins here; remove the ---';
  if (code === 'DUPLICATE_KEY') return `${/^[\w"']*/.exec(text.slice(pos[0]))?.[0]} is given twice`;
  // Some messages end in a quotation, which may hold a secret.
  return message.replace(/: ".*/s, '');
}

/** YAML takes a bare *.example.com for an alias. */
function danglingAliasAt(document: Document): number | undefined {
  const anchors = new Set<string | undefined>();
  let offset: number | undefined;
  visit(document, {
    Alias(_, alias) {
      if (!anchors.has(alias.source)) offset ??= alias.range?.[0];
    },
    Value(_, node) {
      anchors.add(node.anchor);
    },
  });
  return offset;
}

function parse(text: string, { asTyped = true, dropsFaultyMutes = false } = {}): Parsed {
  if (Buffer.byteLength(text) > MAX_CONFIG_BYTES)
    return { problems: [`the file is over the limit of ${MAX_CONFIG_BYTES} bytes`] };
  if (text.includes('\0')) return { problems: ['line 1: the file is not UTF-8; save it as UTF-8, not UTF-16'] };

  const lineCounter = new LineCounter();
  // Old Mac line ends, and the no-break spaces of text copied from a web page.
  const clean = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replaceAll('\u00a0', ' ')
    // Templates often leave a separator at the end.
    .replace(/\n--- *\n*$/, '\n');
  const excess = findExcess(clean);
  if (excess) return { problems: [excess] };
  // At the level `silent`, a second document would be dropped without an error.
  const document = parseDocument(clean, { lineCounter, prettyErrors: false, logLevel: 'error', merge: true });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) return { problems: [`line ${lineAt(error.pos[0])}: ${explain(error, clean)}`] };
  const alias = danglingAliasAt(document);
  if (alias !== undefined) return { problems: [`line ${lineAt(alias)}: put quotes around a value that begins with *`] };

  if (asTyped) keepAsTyped(document);
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    if (/^Merge sources/.test(messageOf(error)))
      return {
        problems: [
          `line ${lineAt(Math.max(0, clean.indexOf('<<')))}: each << must be given a set of keys, as in <<: *name`,
        ],
      };
    return { problems: ['line 1: the file has aliases that refer to themselves, or expand too far'] };
  }
  const result = configSchema.safeParse((dropsFaultyMutes ? withoutFaultyMutes(value) : value) ?? {});
  if (result.success) return { config: result.data };
  const flaws = result.error.issues.flatMap((issue) =>
    pathsOf(issue).map((path) => ({ path, message: issue.message })),
  );
  return {
    problems: flaws
      .slice(0, MAX_PROBLEMS)
      .map(({ path, message }) => `line ${lineAt(offsetOf(document, path))}: ${keyOf(path) || 'the file'} ${message}`),
  };
}

/** Never throws. Each problem names its line and key. */
export function parseConfig(text: string): Parsed {
  return parse(text);
}

/** For the last good config, which 0.1 may have stored. That release took empty keys in a mute, and 200.0 for 200. */
export function parseStoredConfig(text: string): Parsed {
  const parsed = parse(text, { dropsFaultyMutes: true });
  return 'config' in parsed ? parsed : parse(text, { dropsFaultyMutes: true, asTyped: false });
}
