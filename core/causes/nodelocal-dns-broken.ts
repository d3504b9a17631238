import { list } from '../basics/words.ts';
import { allHold, bad, good, read } from '../readings/index.ts';
import type { Cause } from '../reasoning/index.ts';
import { clusterDnsItself, failingNameservers, isNodeCache, judgeNodes, viaNameserver } from '../reasoning/index.ts';

export const nodelocalDnsBroken: Cause = {
  code: 'nodelocal-dns-broken',
  after: ['service-proxy-broken', 'dns-tcp-blocked'],
  diagnose: (scene) =>
    judgeNodes(scene, {
      suspects: failingNameservers(scene).filter(({ probe }) => isNodeCache(scene, probe)),
      test: (failure) => ({ holds: allHold(bad(failure), good(clusterDnsItself(scene, failure))) }),
      claims: (nodes) => viaNameserver(scene, nodes),
      tell({ where, failures }) {
        const cache = list(failures.map(({ probe }) => probe.server.address));
        return {
          severity: 'critical',
          summary: `The node's DNS cache (${cache}) fails on ${where}, so pods there cannot resolve cluster names, although cluster DNS answers.`,
          evidence: [
            `cluster names via ${cache}: ${read.lineOf(failures)}`,
            'the same pods are answered by cluster DNS itself',
          ],
          fix: `Read the log of the cache on ${where} (often the pod node-local-dns), then restart it. If no cache is meant to run there, correct the kubelet's clusterDNS.`,
        };
      },
    }),
};
