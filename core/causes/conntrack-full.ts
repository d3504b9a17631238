import { list } from '../basics/words.ts';
import { awaited, excused, isUnknown, present, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';

const QUOTED = 6;

export const conntrackFull: Cause = {
  code: 'conntrack-full',
  after: ['pod-cidr-conflict'],
  diagnose(scene) {
    const nearlyFull = read.failuresOf(scene, 'inspect').filter(({ fault }) => fault === 'table-full');
    const suspects = new Set([...nearlyFull, ...read.failuresOf(scene, 'report')].map(({ probe }) => probe.node));
    const full = suspects.size > 0 ? read.fullTables(scene, suspects) : [];
    const nodes = full.map(({ node }) => node).sort();
    const coping = nearlyFull.filter(({ probe }) => !nodes.includes(probe.node));
    const verdicts = coping.some(isUnknown) ? awaited(coping) : excused(coping);
    if (nodes.length === 0) return verdicts;
    return [
      ...verdicts,
      ...present([...nearlyFull.filter(({ probe }) => nodes.includes(probe.node)), ...read.lostAt(scene, nodes)], {
        severity: 'critical',
        nodes,
        summary: `The connection-tracking table is full on ${list(nodes)}, so the kernel drops new connections and DNS queries there.`,
        evidence: full.slice(0, QUOTED).map((table) => table.line()),
        fix: 'Raise nf_conntrack_max (kube-proxy sets it from conntrack.maxPerCore), and find what opens so many flows by running "conntrack -L" as root on the node.',
      }),
    ];
  },
};
