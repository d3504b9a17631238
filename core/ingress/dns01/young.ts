import type { Chain } from '../chain.ts';
import { isIssuanceYoung } from '../issuance.ts';

const PROPAGATION_MS = 2 * 60_000;

/** An old issuance writes a new record too, once a fault is mended or a second Challenge has its turn. */
export function mayBeOnItsWay(chain: Chain): boolean {
  const presentedAt = chain.host.acme?.dns01?.presentedAt;
  return isIssuanceYoung(chain) || (presentedAt !== undefined && chain.at - presentedAt < PROPAGATION_MS);
}
