import type { Logger } from 'pino';
import { decodeState, EMPTY_STATE, STATE_KEY, type State } from '../../core/report/stored-state.ts';

export interface Restored extends State {
  /** What is stored is a later release's, and must not be overwritten. */
  isLeftAlone: boolean;
}

/** What the last aggregator left in the ConfigMap. */
export function restoreState(saved: Record<string, string>, log: Logger): Restored {
  const decoded = decodeState(saved[STATE_KEY]);
  if (decoded === 'newer')
    log.warn('the stored state is from a later release; it is left alone, and history will not be kept');
  if (decoded === 'damaged') log.warn('the stored state is damaged; history starts afresh');
  return { ...(typeof decoded === 'string' ? EMPTY_STATE : decoded), isLeftAlone: decoded === 'newer' };
}
