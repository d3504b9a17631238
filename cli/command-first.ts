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
