import { isBadTarget, readTarget, type Target } from '../../core/basics/target.ts';
import { CliError } from './exit.ts';

export function targetOf(typed: string): Target {
  const read = readTarget(typed);
  if (!isBadTarget(read)) return read;
  throw new CliError(`${read.subject} ${read.flaw}.`, 'Give a name such as db.shop, HOST:PORT or a URL.');
}
