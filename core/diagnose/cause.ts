import type { NotChecked, Statement } from '../cluster/statement.ts';
import type { Failure, View } from './view.ts';

export type Verdict = { claims: Failure[] } & (
  | ({ state: 'present' } & Statement)
  // It may be this cause. The follow-ups that were looked at will tell.
  // `awaited` makes a sweep wait for them even where nothing has failed.
  // `withheld` is for a proven fault that should pass by itself. The cluster is not called healthy meanwhile.
  | { state: 'pending'; awaited?: true; withheld?: true }
  // Expected for now, as within a grace period. More probing would not change that.
  // `forGood` is for what a layout never allows: such failures are not repeated.
  | { state: 'excused'; note?: NotChecked; forGood?: true }
);

export interface Cause {
  code: string;
  /** How many rounds a verdict must hold before continuous probing opens a finding. */
  holdRounds: number;
  /** Stands on no evidence of its own, only on what the others left. So it waits until they are done. */
  lastResort?: boolean;
  /** Stands on what the API says, so it holds however few nodes are probed. */
  fromInventory?: boolean;
  /** Sees only the failures that no earlier cause has claimed. */
  diagnose(view: View): Verdict[];
}

export function present(claims: Failure[], statement: Statement): Verdict {
  return { state: 'present', claims, ...statement };
}

export function pending(claims: Failure[]): Verdict {
  return { state: 'pending', claims };
}

export function excused(claims: Failure[], note?: Pick<NotChecked, 'check' | 'reason'> & Partial<NotChecked>): Verdict {
  return { state: 'excused', claims, note: note && { nodes: [], names: [], ...note } };
}

export function awaited(claims: Failure[] = []): Verdict {
  return { state: 'pending', claims, awaited: true };
}

export function withheld(claims: Failure[], note: Parameters<typeof excused>[1]): Verdict[] {
  return [{ state: 'pending', claims, withheld: true }, excused([], note)];
}

export function excusedForGood(claims: Failure[], note?: Parameters<typeof excused>[1]): Verdict[] {
  return claims.length > 0 ? [{ ...excused(claims, note), state: 'excused', forGood: true }] : [];
}
