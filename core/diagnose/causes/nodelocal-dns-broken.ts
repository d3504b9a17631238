import { list } from '../../basics/words.ts';
import { judgeNodes } from '../by-node.ts';
import type { Cause } from '../cause.ts';
import { describeNodes } from '../cut.ts';
import { clusterDnsAnswers, failingNameservers, isNodeCache, viaNameserver } from '../nameservers.ts';
import { faults, tallyOf } from '../words.ts';

export const nodelocalDnsBroken: Cause = {
  code: 'nodelocal-dns-broken',
  holdRounds: 1,
  diagnose: (view) =>
    judgeNodes({
      suspects: failingNameservers(view).filter(({ probe }) => isNodeCache(view, probe)),
      test: (failure) => ({ check: clusterDnsAnswers(view, failure) }),
      claims: (nodes) => viaNameserver(view, nodes),
      statement(nodes, proofs) {
        const failures = proofs.map(({ failure }) => failure);
        const where = describeNodes(view, nodes);
        const cache = list(failures.map(({ probe }) => probe.server.address));
        return {
          severity: 'critical',
          summary: `The node's DNS cache (${cache}) fails on ${where}, so pods there cannot resolve cluster names, although cluster DNS answers.`,
          evidence: [
            `cluster names via ${cache}: ${tallyOf(failures)} (${faults(failures)})`,
            'the same pods are answered by cluster DNS itself',
          ],
          fix: `Read the log of the cache on ${where} (often the pod node-local-dns), then restart it. If no cache is meant to run there, correct the kubelet's clusterDNS.`,
        };
      },
    }),
};
