// How a report says that its sweep did not finish. The page's script imports this file too.
import type { NotChecked } from '../cluster/statement.ts';

export const REST_OF_SWEEP = 'the rest of the sweep';

export const outOfTimeNote = (notChecked: NotChecked[]): NotChecked | undefined =>
  notChecked.find(({ check }) => check === REST_OF_SWEEP);
