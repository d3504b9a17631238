// A DNS-01 Challenge, with the settings of its solver.

import type { ObjectRef } from './object-ref.ts';

export interface Dns01Solver {
  /** The solver's key in the issuer, such as route53, acmeDNS or webhook. */
  provider: string;
  /** It has `cnameStrategy: Follow`. */
  followsCnames: boolean;
  /** The zone that it writes to, where its settings name one. */
  zone?: string;
  /** It has `waitInsteadOfSelfCheck`. */
  skipsSelfCheck: boolean;
  /** Its own `nameservers`. The self check then asks only those. */
  resolvers: string[];
}

export interface Dns01Challenge extends ObjectRef {
  /** `_acme-challenge.` and the name, which a wildcard shares with its base name. */
  record: string;
  /** The value of the TXT record. */
  key: string;
  presented: boolean;
  /** Only recent versions of cert-manager note it. */
  presentedAt?: number;
  /** It has ended without success, and its record has been removed. */
  failed: boolean;
  reason?: string;
  solver: Dns01Solver;
}
