import { distinct } from '../basics/collections.ts';
import { isUnder } from '../basics/names.ts';
import { list } from '../basics/words.ts';
import { isBad, present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { whyUnforwarded } from '../topology/unforwarded.ts';

export const dnsForwardsNothing: Cause = {
  code: 'dns-forwards-nothing',
  after: [],
  basis: 'inventory',
  diagnose(scene) {
    const { inventory, topology, precedents } = scene;
    if (precedents?.outsideNames !== 'unforwarded') return [];
    const why = whyUnforwarded(inventory, topology, read.queries(scene, 'outside')[0]?.name ?? '');
    if (!why) return [];
    const failing = read.queries(scene, 'suffix', (probe) => isBad(read.latest(scene, probe)));
    const searched = distinct(failing.map(({ name }) => name)).filter(
      (name) => !isUnder(name, topology.dns.domain ?? '') && whyUnforwarded(inventory, topology, name),
    );
    return present([], {
      severity: 'info',
      summary: 'Cluster DNS forwards no outside names, as in an air gap, so pods cannot resolve them.',
      evidence: distinct([
        `in the Corefile, ${why}`,
        'whydns has not seen an outside name resolve in this cluster',
        searched[0] && `pods also search ${list(searched)}, and under musl a lookup that gets that far fails`,
      ]),
      fix: `If this is by design, set airGap: true in whydns's config${searched[0] ? `, and forward ${list(searched)} or take it out of the nodes' search list` : ''}. Otherwise add a forward line to the Corefile.`,
    });
  },
};
