import { plain } from '../../basics/text.ts';
import type { NotChecked } from '../../cluster/statement.ts';
import type { Path } from './result.ts';

export function unchecked(check: string, reason: string): NotChecked {
  return { check, reason: plain(reason), nodes: [], names: [] };
}

export function unreadPods(check: string, { facts }: Path): NotChecked {
  const why = facts
    ? 'You may not read the pods, or there are too many.'
    : "Reading pods takes the caller's own credentials.";
  return unchecked(check, why);
}
