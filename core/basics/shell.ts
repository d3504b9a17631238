// The one way to put a value into a command that a person will paste into a shell.
import { plain } from './text.ts';

type Value = string | number | undefined;

const MAX_COMMANDS = 6;
const MAX_VALUE_LENGTH = 512;
const BARE = /^\w[\w.:/=,@+-]*$/;
// No quoting keeps a program from reading "-x" as an option, or dig from reading "+x" and "@x" as its own.
// fish reads a backslash even between single quotes, and a terminal may change what is not printable ASCII.
const QUOTABLE = /^(?![-+@])(?!.*(?:\\| {2}))[ -~]+$/;
/** No Kubernetes object can have this name, so a command that holds it changes nothing. */
export const PLACEHOLDER = 'NAME';

function word(value: Value): string {
  const text = String(value ?? '');
  if (text.length > MAX_VALUE_LENGTH || !QUOTABLE.test(text)) return PLACEHOLDER;
  // A final dot is quoted, so that nobody takes it for the end of a sentence.
  return BARE.test(text) && !text.endsWith('.') ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/**
 * Each value stays data within one word, and a list gives one word for each item. One that cannot be made safe
 * becomes a placeholder. Never put a value between quotes in the template.
 */
export function command(template: TemplateStringsArray, ...values: (Value | Value[])[]): string {
  const words = values.map((value) => (Array.isArray(value) ? value : [value]).map(word).join(' '));
  return template.map((text, index) => text + (words[index] ?? '')).join('');
}

/** What a report shows. A command is left out rather than shortened or cleaned, which could break its quotes. */
export function shownCommands(commands: readonly string[] = []): string[] {
  return [...new Set(commands)].filter((each) => plain(each) === each).slice(0, MAX_COMMANDS);
}

/** A fix that ends in a command, with no full stop to be pasted along. */
export function endingIn(advice: string, last: string): { fix: string; commands: string[] } {
  return { fix: `${advice}: ${last}`, commands: [last] };
}
