import { duration } from '../basics/words.ts';
import { present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { isStandalone } from '../topology/standalone.ts';

// One A and one AAAA.
const QUERIES_NEEDED = 2;

export const ndotsOverhead: Cause = {
  code: 'ndots-overhead',
  after: [],
  diagnose(scene) {
    const measured = read.everWorked(scene, 'outside').probe;
    const name = read.exampleOutsideName(scene);
    const lookup = measured && read.lookupCost(scene, measured.node, name)?.under('glibc');
    if (!lookup || lookup.queries <= QUERIES_NEEDED) return [];
    const wasted = lookup.steps.filter((step) => step.name !== name);
    const triedFirst = wasted.filter(({ type }) => type === 'A').map((step) => step.name);
    const wastedMs = lookup.steps.find((step) => step.name === name)?.startMs ?? lookup.ms;
    const here = isStandalone(scene.topology);
    return present([], {
      severity: 'info',
      summary: `Looking up an outside name such as ${name} takes ${lookup.queries} queries instead of ${QUERIES_NEEDED}, as ${here ? 'the search domains are tried' : 'pods try their search domains'} first.`,
      evidence: [
        `tried first: ${triedFirst.join(', ')}`,
        `at the measured latencies, ${wasted.length} wasted queries cost glibc ${duration(wastedMs)} of ${duration(lookup.ms)}`,
      ],
      fix: here
        ? 'In a pod this is the default, and needs no action. To save the queries, end outside names with a dot or lower ndots.'
        : "This is Kubernetes' default and needs no action. For a workload with many outside lookups, end its names with a dot or lower ndots in its dnsConfig.",
    });
  },
};
