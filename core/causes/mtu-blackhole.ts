import { distinct, least } from '../basics/collections.ts';
import { anyHolds, bad, type Failure, isBad, read } from '../readings/index.ts';
import { type Cause, judgeCut, ownPairs } from '../reasoning/index.ts';
import { mtuAdvice } from '../reasoning/network-advice.ts';

const PAIRS_SEARCHED = 2;

/** Small packets pass, so only what may be large is explained. */
function mayBeLarge({ probe }: Failure): boolean {
  if (probe.kind === 'echo') return probe.bytes !== undefined;
  return probe.kind !== 'dns' || (probe.purpose === 'service' && (probe.expected?.length ?? 0) > 1);
}

export const mtuBlackhole: Cause = {
  code: 'mtu-blackhole',
  after: ['overlay-broken'],
  perFamily: true,
  diagnose(scene) {
    const limits: ReturnType<typeof read.sizeLimit>[] = [];
    return judgeCut(scene, {
      size: 'full',
      holds(pairs, _, cut) {
        const onlyForLarge = ownPairs(cut, pairs)
          .slice(0, PAIRS_SEARCHED)
          .flatMap((failure) => {
            const limit = read.sizeLimit(scene, failure);
            const small = read.control(scene, read.podEcho(scene, failure.probe, failure.probe.peer), failure);
            return isBad(small) ? [] : limit;
          });
        limits.push(...onlyForLarge);
        return anyHolds(onlyForLarge.map(bad));
      },
      claims: ({ nodes }) => read.lostAt(scene, nodes).filter(mayBeLarge),
      tell({ cut, where, pairs }) {
        const limit = least(distinct(limits.map(({ bytes }) => bytes)));
        const mtu = least(pairs.map(({ probe }) => probe.bytes ?? 0));
        return {
          severity: 'critical',
          tied: cut.tied,
          summary: `Packets over ${limit} bytes vanish between pods on ${where} and other nodes, while the pods' MTU is ${mtu}, so TLS handshakes and large replies hang.`,
          evidence: distinct([
            `packets of ${mtu} bytes, pod to pod, to and from ${where}: ${read.tally(pairs)}`,
            limits.find(({ bytes }) => bytes === limit)?.line(),
            cut.note,
          ]),
          fix: `Raise the MTU of the path at ${where} by ${mtu - limit} bytes, or set the network plugin's MTU to ${limit} or less and restart the pods. ${mtuAdvice(scene.inventory)}`,
        };
      },
    });
  },
};
