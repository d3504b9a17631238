import { lookupNameOf } from '../../core/basics/target.ts';
import { CliError } from '../terminal/exit.ts';
import { targetOf } from '../terminal/target.ts';

/** The name that a program would look up for a pasted name, HOST:PORT, URL or connection string. */
export function nameIn(typed: string): string {
  const target = targetOf(typed);
  if (target.isAddress) throw new CliError(`${target.host} is an address, which needs no lookup. Give a name.`);
  return lookupNameOf(target);
}
