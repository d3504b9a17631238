import type { Command } from 'commander';

/** kubectl's users write `--context prod status`, and here such flags belong to the subcommand. */
export function commandFirst(args: string[], { commands }: Command): string[] {
  const options = commands.flatMap((command) => command.options);
  let at = 0;
  for (;;) {
    const [flag, value] = (args[at] ?? '').split('=');
    const option = options.find(({ long, short }) => flag === long || flag === short);
    if (!option) break;
    at += option.required && value === undefined ? 2 : 1;
  }
  const name = args[at];
  return name && commands.some((command) => command.name() === name) ? [name, ...args.toSpliced(at, 1)] : args;
}

/** They also write `-o=json`, where commander would take the sign for a part of the value. */
export function splitShortFlags(args: string[]): string[] {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((arg, at) => (at < end && /^-[a-z]=/.test(arg) ? [arg.slice(0, 2), arg.slice(3)] : [arg]));
}
