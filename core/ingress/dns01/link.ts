import type { Dns01Challenge } from '../../cluster/dns01-info.ts';
import type { Chain } from '../chain.ts';
import type { Break, Link } from '../link.ts';
import { dns01Lines } from './describe.ts';

export type Dns01Break = Omit<Break, 'evidence'>;

/** A link that judges a host's DNS-01 Challenge. The hosts that wait for one record share one finding. */
export function dns01Link(
  code: string,
  judge: (chain: Chain, challenge: Dns01Challenge) => Dns01Break | undefined,
): Link {
  return {
    code,
    needsNoLookup: true,
    inspect(chain) {
      const challenge = chain.host.acme?.dns01;
      const broken = challenge && judge(chain, challenge);
      return broken && { ...broken, evidence: dns01Lines(chain), sameFault: challenge.uid };
    },
  };
}
