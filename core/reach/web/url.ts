import { lookupNameOf, type Target } from '../../basics/target.ts';
import { withPort } from '../model/words.ts';

export const isSecure = ({ scheme }: Target): boolean => scheme === 'https' || scheme === 'wss';

/** What to GET, with no credentials. Undefined unless the target is an HTTP or WebSocket URL. */
export function urlOf(target: Target): string | undefined {
  const { path, port } = target;
  if (path === undefined || port === undefined) return undefined;
  return `${isSecure(target) ? 'https' : 'http'}://${withPort(lookupNameOf(target), port)}${path}`;
}
