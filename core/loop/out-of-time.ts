// How a report says that its sweep did not finish. The page's script imports this file too.
import type { NotChecked } from '../cluster/statement.ts';

export const REST_OF_SWEEP = 'the rest of the sweep';
export const BEYOND_ONE_SWEEP = 'what one sweep has no time for';
export const REST_OF_COMPLETE_SWEEP = 'the rest of the complete sweep';
export const NOT_TRIED_AGAIN = 'what failed earlier in the sweep';

/** Only the sweep itself can know these, so they do not follow from its evidence. */
export const SWEEPS_OWN_NOTES = [REST_OF_SWEEP, BEYOND_ONE_SWEEP, REST_OF_COMPLETE_SWEEP, NOT_TRIED_AGAIN];

export const outOfTimeNote = (notChecked: NotChecked[]): NotChecked | undefined =>
  notChecked.find(({ check }) => check === REST_OF_SWEEP);
