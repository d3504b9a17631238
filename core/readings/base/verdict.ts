import type { NotChecked, Statement } from '../../cluster/statement.ts';
import type { Holds } from './reading.ts';
import type { Failure } from './scene.ts';

/** What a cause or a disturbance says of the failures that it claims. */
export type Verdict = { claims: Failure[] } & (
  | ({ state: 'present' } & Statement)
  // It may be this cause, and the follow-ups that were asked for will tell.
  | { state: 'pending' }
  // It is pending, and a sweep waits for the follow-ups even where nothing has failed.
  | { state: 'awaited' }
  // It is proven, but should pass by itself. The cluster is not called healthy meanwhile.
  | { state: 'withheld'; nodes?: string[] }
  // It is expected for now, as within a grace period. More probing would not change that.
  | { state: 'excused'; note?: NotChecked }
  // This cluster's layout never lets these probes pass, so they are not repeated.
  | { state: 'impossible'; note: NotChecked }
);

export type Present = Verdict & { state: 'present' };
type Note = Pick<NotChecked, 'check' | 'reason'> & Partial<NotChecked>;

export const noteOf = (note: Note): NotChecked => ({ nodes: [], names: [], ...note });

export const present = (claims: Failure[], told: Statement): Verdict[] => [{ state: 'present', claims, ...told }];
export const awaited = (claims: Failure[] = []): Verdict[] => [{ state: 'awaited', claims }];

/** Claims no failure, and only says what is not known. */
export const remark = (note: Note): Verdict[] => [{ state: 'excused', claims: [], note: noteOf(note) }];

// With no failure to claim, the next three give no verdict, and so no note.
export const pending = (claims: Failure[]): Verdict[] => (claims.length > 0 ? [{ state: 'pending', claims }] : []);

export function excused(claims: Failure[], note?: Note): Verdict[] {
  return claims.length > 0 ? [{ state: 'excused', claims, note: note && noteOf(note) }] : [];
}

export function impossible(claims: Failure[], note: Note): Verdict[] {
  return claims.length > 0 ? [{ state: 'impossible', claims, note: noteOf(note) }] : [];
}

/** The usual verdict: none where a condition is not met, pending while one is open, and otherwise a finding. */
export function judge(holds: Holds, claims: Failure[], tell: () => Statement): Verdict[] {
  return holds === 'no' ? [] : holds === 'yes' ? present(claims, tell()) : pending(claims);
}

export const isWaiting = ({ state }: Verdict): boolean => state === 'pending' || state === 'awaited';
