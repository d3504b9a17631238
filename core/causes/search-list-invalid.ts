import { distinct, groupBy, memoized } from '../basics/collections.ts';
import { list } from '../basics/words.ts';
import { present } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { parseResolvConf } from '../resolvers/resolv-conf.ts';
import { isStandalone } from '../topology/standalone.ts';
import type { Topology } from '../topology/topology.ts';

function flawsOf(resolvConf: string): string[] {
  const tooLong = parseResolvConf(resolvConf, 'musl').droppedLines.find((line) => /^(search|domain)\s/.test(line));
  const { search, ndots } = parseResolvConf(resolvConf, 'glibc');
  // systemd-resolved writes "search ." for an empty list. Only a bare name meets that dot, and has nowhere else to go.
  const meansNoList = search.every((suffix) => suffix === '.') && ndots <= 1;
  return distinct([
    tooLong &&
      `the search line has ${tooLong.trimEnd().length} characters, and musl drops one of over 254 whole, so short names do not resolve`,
    search.includes('.') && !meansNoList
      ? 'the search list holds a lone dot, at which musl before 1.2.4 fails the lookup'
      : undefined,
  ]);
}

const flawedIn = memoized((topology: Topology) =>
  [...groupBy(topology.members.values(), ({ state }) => state?.facts.resolvConf ?? '')].flatMap(
    ([resolvConf, members]) => flawsOf(resolvConf).map((flaw) => ({ flaw, members })),
  ),
);

export const searchListInvalid: Cause = {
  code: 'search-list-invalid',
  after: [],
  diagnose({ topology }) {
    const flawed = flawedIn(topology);
    if (flawed.length === 0) return [];
    if (isStandalone(topology)) {
      return present([], {
        severity: 'warning',
        summary: 'resolv.conf has a search list that musl cannot use, so lookups fail in Alpine images.',
        evidence: flawed.map(({ flaw }) => flaw),
        fix: 'Shorten or clean the search line, in resolv.conf or in what writes it.',
      });
    }
    const nodes = distinct(flawed.flatMap(({ members }) => members.map(({ node }) => node))).sort();
    return present([], {
      severity: 'warning',
      nodes,
      summary: `Pods on ${list(nodes)} get a search list that musl cannot use, so lookups fail in Alpine images.`,
      evidence: flawed.map(({ flaw, members }) => {
        const pods = members.every(({ network }) => network === 'host') ? 'host-network pods' : 'pods';
        return `${pods} on ${list(members.map(({ node }) => node))}: ${flaw}`;
      }),
      fix: "Shorten or clean the search line in the file that the kubelet's resolvConf names, then restart the pods there, whydns's agents too.",
    });
  },
};
