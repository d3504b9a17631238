/** `unknown` means that the answer has been asked for and is not in yet. `untestable` means that nobody can get it. */
export type State = 'good' | 'bad' | 'unknown' | 'untestable';

/** The answer to one question about one path. */
export interface Reading {
  state: State;
  /** Its line of evidence. It is worked out on demand, since most readings are never shown. */
  line(): string;
}

export const UNTESTABLE: Reading = { state: 'untestable', line: () => 'not checked, as no agent can run the probe' };
export const UNKNOWN: Reading = { state: 'unknown', line: () => 'asked for, and not in yet' };

export const isGood = ({ state }: Reading): boolean => state === 'good';
export const isBad = ({ state }: Reading): boolean => state === 'bad';
export const isUnknown = ({ state }: Reading): boolean => state === 'unknown';

/** For several ways to show one thing. It is good if any of them is, and bad once all that can be run are bad. */
export function anyOf(readings: Reading[]): Reading {
  return readings.find(isGood) ?? readings.find(isUnknown) ?? readings.find(isBad) ?? UNTESTABLE;
}

/** Whether a condition of a cause is met. It stays `maybe` while its reading is unknown. */
export type Holds = 'yes' | 'no' | 'maybe';

function condition(...states: State[]): (reading: Reading) => Holds {
  return ({ state }) => (state === 'unknown' ? 'maybe' : states.includes(state) ? 'yes' : 'no');
}

export const good = condition('good');
export const bad = condition('bad');
/** These two are also met where the path cannot be tested. */
export const notGood = condition('bad', 'untestable');
export const notBad = condition('good', 'untestable');

export function allHold(...conditions: Holds[]): Holds {
  return conditions.includes('no') ? 'no' : conditions.includes('maybe') ? 'maybe' : 'yes';
}

export function anyHolds(conditions: Holds[]): Holds {
  return conditions.includes('yes') ? 'yes' : conditions.includes('maybe') ? 'maybe' : 'no';
}
