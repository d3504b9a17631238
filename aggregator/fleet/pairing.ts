// A connection costs about 100 KiB, so in a large cluster each host agent carries its node's pod agent's stream.
import { create } from '@bufbuild/protobuf';
import { CARRIER_KEY_BYTES } from '../../proto/binding.ts';
import { ExchangeResponseSchema, type Hello } from '../../proto/gen/whydns/v1/agent_pb.ts';
import type { AgentIdentity } from '../contracts/cluster.ts';
import type { Link } from './fleet.ts';

export const SHARE_FROM_NODES = 1000;

type Place = Pick<AgentIdentity, 'node' | 'network'>;

/** Hands each host agent's key to the pod agent on the same node, and to nobody else. */
export interface Pairing {
  join(place: Place, hello: Pick<Hello, 'carrierKey' | 'carried'>, link: Link): void;
  leave(place: Place, link: Link): void;
  setWanted(isWanted: boolean): void;
}

export function createPairing(): Pairing {
  // Both are by node, and hold only open streams.
  const carriers = new Map<string, { key: Uint8Array; link: Link }>();
  const uncarried = new Map<string, Link>();
  let isWanted = false;

  function offer(node: string): void {
    const key = carriers.get(node)?.key;
    if (isWanted && key)
      uncarried.get(node)?.write(create(ExchangeResponseSchema, { message: { case: 'carrier', value: { key } } }));
  }

  return {
    join({ node, network }, { carrierKey, carried }, link) {
      if (network === 'pod' && carried) uncarried.delete(node);
      else if (network === 'pod') uncarried.set(node, link);
      // A copy, since the key is a view of the whole message.
      else if (carrierKey.length === CARRIER_KEY_BYTES) carriers.set(node, { key: Uint8Array.from(carrierKey), link });
      else carriers.delete(node);
      offer(node);
    },
    leave({ node }, link) {
      if (carriers.get(node)?.link === link) carriers.delete(node);
      if (uncarried.get(node) === link) uncarried.delete(node);
    },
    setWanted(wanted) {
      if (wanted === isWanted) return;
      isWanted = wanted;
      for (const node of uncarried.keys()) offer(node);
    },
  };
}
