// What a reader could miss in the table, or be misled by.
import { distinct } from '../basics/collections.ts';
import { duration, list } from '../basics/words.ts';
import { parseResolvConf } from '../resolvers/resolv-conf.ts';
import type { ExplainedQuery } from './explanation.ts';
import type { ExplainRequest } from './request.ts';

export function settingsNotes({ dnsPolicy, hostNetwork }: ExplainRequest, resolvConf: string, cut: string[]): string[] {
  return distinct([
    dnsPolicy === 'ClusterFirst' && hostNetwork
      ? "With hostNetwork, dnsPolicy ClusterFirst silently becomes Default: the pod has the node's resolver. For cluster names, set dnsPolicy: ClusterFirstWithHostNet."
      : undefined,
    cut.length > 0 ? `The kubelet leaves out ${list(cut)}, as over its limits for resolv.conf.` : undefined,
    parseResolvConf(resolvConf, 'musl').droppedLines.some((line) => line.startsWith('search'))
      ? 'The search line is over 254 characters, so musl ignores all of it.'
      : undefined,
    /^options.* (use-vc|usevc|tcp)\b/m.test(resolvConf)
      ? 'The options ask for TCP, and whydns measured over UDP, so glibc and Go may fare otherwise.'
      : undefined,
  ]);
}

export function measurementNotes(queries: ExplainedQuery[], waitMs: number, resolverWaitMs: number): string[] {
  const sent = queries.filter(({ sentBy }) => sentBy.length > 0);
  const silent = sent.filter(({ attempts }) => attempts[0]?.outcome === 'timeout');
  const lost = silent.filter(({ attempts }) => attempts.some(({ outcome }) => outcome !== 'timeout'));
  return distinct([
    ...sent.map(({ server, notMeasured }) => notMeasured && `No measurement of ${server}: ${notMeasured}.`),
    lost.length > 0
      ? `${lost.length} of ${sent.length} queries got a reply only when sent again, so results will vary from one lookup to the next.`
      : undefined,
    silent.length > lost.length && waitMs < resolverWaitMs
      ? `whydns waits ${duration(waitMs)} for a reply, and this pod ${duration(resolverWaitMs)}. A reply between the two, such as a slow SERVFAIL, counts here as none.`
      : undefined,
  ]);
}
