import type { Burstable } from '../kinds/index.ts';
import { bad, type Holds, read, type Scene } from '../readings/index.ts';

type LossProof = { holds: Holds; loss: ReturnType<typeof read.ownLoss> };

/** A test for `judgeNodes`. It holds where the probe loses packets and its controls do not. */
export function losesAlone(scene: Scene, probe: Burstable, controls: (Burstable | undefined)[]): LossProof {
  const loss = read.ownLoss(scene, probe, controls);
  return { holds: bad(loss), loss };
}

/** The loss over all the nodes that were examined. `howMany` goes before "queries". */
export function lossLines(proofs: LossProof[]): Record<'howMany' | 'own' | 'controls', string> {
  const own = read.lossOver(proofs.map(({ loss }) => loss));
  const controls = read.lossOver(proofs.map(({ loss }) => loss.controls));
  return { howMany: read.howMany(own), own: own.line(), controls: controls.line() };
}
