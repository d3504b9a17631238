// The states that the page can show. Each is also a class in styles/marks.css.
import type { Severity } from '../../../../core/cluster/statement.ts';
import type { Health } from '../../health.ts';

export type Look = Health | 'none' | 'info';

export const WORDS: Record<Look, string> = {
  failing: 'failing',
  suspect: 'partly failing',
  unknown: 'not checked',
  ok: 'healthy',
  none: 'does not apply',
  info: 'info',
};

export const LOOK_OF: Record<Severity, Look> = { critical: 'failing', warning: 'suspect', info: 'info' };
