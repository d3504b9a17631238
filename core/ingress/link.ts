import type { Statement } from '../cluster/statement.ts';
import type { Chain } from './chain.ts';

/** What is wrong at one link. Above info, it hides the links after it. */
export interface Break extends Pick<Statement, 'summary' | 'evidence' | 'fix' | 'commands' | 'cachedForMs'> {
  info?: boolean;
  /** Hosts with the same value share what is broken. By default it is the summary without the host's name. */
  sharedPart?: string;
  /** Hosts that break at this link with the same value get one finding, however few they are. */
  sameFault?: string;
  /** If one of these other hosts is broken at an earlier link, its finding explains this break too. */
  waitsFor?: string[];
  /** The fix where many hosts share it, if that is another. */
  fixForMany?: string;
  /** Also show how the node resolves the host, or whether it can connect to this address. */
  askNode?: 'resolve' | { connect: string };
}

/** One link of a host's chain, and the cause that is named when it is the first to break. */
export interface Link {
  code: string;
  /** It also judges a host that is not looked up: a wildcard, or a name that only a Certificate asks for. */
  needsNoLookup?: boolean;
  inspect(chain: Chain): Break | undefined;
}
