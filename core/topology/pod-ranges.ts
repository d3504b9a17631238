// Whether an address outside the cluster may lie in the range that was chosen for pods.
import ipaddr from 'ipaddr.js';
import { isInRange } from '../basics/names.ts';
import type { Topology } from './topology.ts';

/** The API shows only each node's part of the range. The usual defaults for the whole are this long. */
const USUAL_BITS = 16;

export interface Overlap {
  /** Set where a node's own part holds the address. */
  certain: boolean;
  line: string;
}

export function podRangeOverlap({ nodes }: Topology, address: string): Overlap | undefined {
  const parts = [...nodes.values()].flatMap(({ name, podCidrs }) => podCidrs.map((cidr) => ({ name, cidr })));
  const holder = parts.find(({ cidr }) => isInRange(address, cidr));
  if (holder) return { certain: true, line: `${address} lies in ${holder.cidr}, the pod range of ${holder.name}` };
  if (!ipaddr.IPv4.isValidFourPartDecimal(address)) return undefined;
  const block = `${ipaddr.IPv4.networkAddressFromCIDR(`${address}/${USUAL_BITS}`)}/${USUAL_BITS}`;
  const near = parts.find(({ cidr }) => isInRange(cidr.replace(/\/.*/, ''), block));
  return (
    near && { certain: false, line: `${address} lies in ${block}, as does ${near.cidr}, the pod range of ${near.name}` }
  );
}
