import type { ExplainedLookup } from './explanation.ts';
import type { ExplainRequest } from './request.ts';

/** A finished lookup, with what is needed to say why it failed. */
export interface Walked {
  request: ExplainRequest;
  lookups: ExplainedLookup[];
  resolvConf: string;
  /** The pod's. */
  nameservers: string[];
  /** Every address at which cluster DNS is asked. */
  clusterServers: string[];
  domain: string;
  /** A finding about the cluster's DNS is open. */
  dnsIsAtFault: boolean;
}

export const fails = ({ result }: ExplainedLookup): boolean => result !== 'found' && result !== 'unknown';

export const isDenial = (outcome: string): boolean => outcome === 'nxdomain' || outcome === 'nodata';

/** Cluster DNS is up, and has said that it does not know a name. */
export function deniedByCluster({ lookups, clusterServers }: Walked): boolean {
  return lookups.some(({ steps }) =>
    steps.some(({ server, outcome }) => clusterServers.includes(server) && isDenial(outcome)),
  );
}
