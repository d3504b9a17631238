// What our own requests cannot show about anyone else's.
import { distinct } from '../basics/collections.ts';
import { type Chain, fails } from './chain.ts';
import { usesHttp01 } from './targets.ts';

export function requestGaps({ host, attempts }: Chain, passed: boolean): string[] {
  const answered = attempts.filter(({ fetch }) => fetch.hops.at(-1)?.ending === 'answered');
  const isUnrepeated =
    usesHttp01(host) && answered.some(({ fetch }) => !fetch.asSelfCheck && !fetch.worksWithProxyLine);
  return distinct([
    isUnrepeated
      ? "The challenge path was not requested with cert-manager's and the CA's user agents, because the agent that probes them is too old."
      : undefined,
    passed && attempts.length > 0 && attempts.every(fails)
      ? 'Their addresses do not answer pods, as with an allow-list, so nothing that they serve was checked.'
      : undefined,
  ]);
}
