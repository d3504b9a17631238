import { distinct } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { failuresOf } from '../base/failures.ts';
import { isBad } from '../base/reading.ts';
import { isUdpClosed, LEDGER } from '../base/scene.ts';
import { impossible, pending } from '../base/verdict.ts';
import type { Disturbance } from './disturbance.ts';

/** A UDP echo says nothing on a path that has only ever passed TCP. */
export const udpIsClosed: Disturbance = {
  voids(scene) {
    const { paths, undecided } = scene[LEDGER].closedUdp;
    if (paths.size === 0) return pending(undecided);
    const lost = failuresOf(scene, 'echo').filter(
      ({ probe }) => probe.transport === 'udp' && isUdpClosed(scene, probe),
    );
    const confirmed = lost.filter(isBad);
    const ports = list(distinct(confirmed.map(({ probe }) => String(probe.port))));
    return [
      ...impossible(confirmed, {
        check: 'packet loss and large packets between nodes',
        reason: `UDP port ${ports} has not been seen to pass between these nodes, so whydns judges their paths by TCP. Open that port to check the rest.`,
        nodes: distinct(confirmed.flatMap(({ probe }) => [probe.node, probe.peer])).sort(),
      }),
      ...pending([...undecided, ...lost.filter((failure) => !isBad(failure))]),
    ];
  },
};
