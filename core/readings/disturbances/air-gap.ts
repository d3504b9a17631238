import { isUnder } from '../../basics/names.ts';
import { type DnsProbe, isUnresolved, type Purpose } from '../../kinds/index.ts';
import { whyUnforwarded } from '../../topology/unforwarded.ts';
import { failuresOf } from '../base/failures.ts';
import type { Scene } from '../base/scene.ts';
import { impossible } from '../base/verdict.ts';
import type { Disturbance } from './disturbance.ts';

/** The questions that `airGap` turns off. */
const NEED_THE_INTERNET = new Set<Purpose>(['outside', 'host-outside', 'aaaa-outside', 'outside-tcp', 'egress']);
const IN_NO_ZONE = 'invalid';

function isNeverAnswered({ inventory, topology }: Scene, { purpose, name }: DnsProbe): boolean {
  if (purpose !== 'suffix' || isUnder(name, topology.dns.domain ?? '')) return NEED_THE_INTERNET.has(purpose);
  // A search domain with a forward line of its own is meant to work. A line for all names is one that is still loading.
  return !whyUnforwarded(inventory, topology, IN_NO_ZONE) || whyUnforwarded(inventory, topology, name) !== undefined;
}

/** Cluster DNS forwards nothing, and never has. */
export const airGapIsUndeclared: Disturbance = {
  voids(scene) {
    if (scene.precedents?.outsideNames !== 'unforwarded') return [];
    const claims = failuresOf(scene, 'dns').filter(
      ({ probe, fault }) => isUnresolved(fault) && isNeverAnswered(scene, probe),
    );
    return impossible(claims, { check: 'outside names', reason: 'Cluster DNS forwards none, as in an air gap.' });
  },
};
