import { distinct } from '../basics/collections.ts';
import { timeoutOf } from '../kinds/traits.ts';
import type { World } from '../loop/world.ts';
import type { Finding } from '../report/report.ts';
import { parseTarget } from '../resolvers/names.ts';
import { parseResolvConf, RESOLVERS } from '../resolvers/resolv-conf.ts';
import { blamesClusterDns } from '../services/dns-faults.ts';
import { memberAt, NETWORKS } from '../topology/topology.ts';
import type { ExplainedLookup, Explanation, MeasuredQuery } from './explanation.ts';
import { type Asker, measure, possibleQueries, probeOf } from './measure.ts';
import { nameFindings } from './name-findings.ts';
import { describeNameserver } from './nameserver.ts';
import { measurementNotes, settingsNotes } from './notes.ts';
import { podHostsFile, podResolvConf } from './pod-files.ts';
import { relatedFindings } from './related-findings.ts';
import { replay, sameQuery } from './replay.ts';
import type { ExplainRequest } from './request.ts';
import { judgeSearchHit } from './search-hit.ts';
import { findVantage } from './vantage.ts';

/** Fills in `queries`, and gives what each resolver makes of them. */
async function walk(
  asker: Asker,
  queries: MeasuredQuery[],
  replayAll: () => ExplainedLookup[],
): Promise<ExplainedLookup[]> {
  // Once to measure, and once more to tell a lost packet from silence. A hosts-file hit needs neither.
  for (let pass = 0; pass < 2; pass++) {
    if (!replayAll().some(({ steps }) => steps.some(({ outcome }) => outcome === 'timeout'))) break;
    await measure(
      asker,
      queries.filter(({ attempts }) => attempts.every(({ outcome }) => outcome === 'timeout')),
    );
  }
  return replayAll();
}

export function statusOf(lookups: ExplainedLookup[], findings: Finding[]): Explanation['status'] {
  const fails = lookups.some(({ result }) => result !== 'found' && result !== 'unknown');
  if (fails || findings.some(({ severity }) => severity !== 'info')) return 'degraded';
  return lookups.some(({ result }) => result === 'unknown') ? 'unknown' : 'healthy';
}

/** What a pod with these settings gets when it looks the name up, and why. */
export async function explain(request: ExplainRequest, world: World, open: () => Finding[]): Promise<Explanation> {
  const { name, namespace, hostNetwork, dnsPolicy } = request;
  const situation = world.situation();
  const { topology, inventory, settings } = situation;
  const { agent, template } = findVantage(request, situation, open());
  const { node, network } = agent;
  const serversOn = (each: typeof network): string[] => memberAt(topology, node, each)?.resolver?.nameservers ?? [];

  const { text: resolvConf, cut } = podResolvConf(request, template, inventory.namespace);
  const agentAddresses = hostNetwork ? [] : (memberAt(topology, node, 'pod')?.pod?.addresses ?? []);
  const hostsFile = podHostsFile(agent.facts.hostsFile, agentAddresses, request.hostAliases);
  const config = parseResolvConf(resolvConf, 'glibc');

  const asker: Asker = { node, network, run: world.run, ownNameservers: NETWORKS.flatMap(serversOn) };
  const measured = possibleQueries(name, config).map((query): MeasuredQuery => ({ ...query, attempts: [] }));
  const walked = await walk(asker, measured, () =>
    RESOLVERS.map((resolver) => replay(resolver, { resolvConf, hostsFile }, name, measured)),
  );

  const { bare } = parseTarget(name);
  const hits = await Promise.all(
    distinct(walked.map(({ foundAs }) => foundAs))
      .filter((foundAs) => foundAs !== bare)
      .map((foundAs) =>
        judgeSearchHit(asker, foundAs, { bare, queries: measured, clusterDomain: topology.dns.domain }),
      ),
  );
  const lookups = walked.map(
    (lookup): ExplainedLookup =>
      hits.some(({ foundAs, wrong }) => wrong && foundAs === lookup.foundAs)
        ? { ...lookup, result: 'wrong-answer' }
        : lookup,
  );
  const queries = measured
    .filter(({ attempts, notMeasured }) => attempts.length > 0 || notMeasured)
    .map((query) => ({
      ...query,
      sentBy: lookups.filter(({ steps }) => steps.some((step) => sameQuery(step, query))).map((each) => each.resolver),
    }));

  const clusterServers = [...serversOn('pod'), ...(topology.dns.service?.clusterIps ?? [])];
  const related = relatedFindings(open(), { name, node, config, lookups, dns: topology.dns, clusterServers });
  const { domain, replicas } = topology.dns;
  const seen = {
    request,
    lookups,
    resolvConf,
    nameservers: config.nameservers,
    clusterServers: [...clusterServers, ...replicas.map(({ address }) => address)],
    dnsIsAtFault: open().some(blamesClusterDns),
  };
  const findings = [...(domain === undefined ? [] : await nameFindings({ ...seen, domain }, asker, world)), ...related];
  const waitMs = timeoutOf(probeOf(asker, { name: bare, type: 'A', server: '' }), settings);
  return {
    generatedAt: new Date(situation.now).toISOString(),
    status: statusOf(lookups, findings),
    name,
    node,
    namespace,
    hostNetwork,
    dnsPolicy,
    resolvConf,
    nameserver: describeNameserver(config.nameservers[0] ?? '127.0.0.1', serversOn('pod'), situation),
    waitMs,
    queries,
    lookups,
    notes: [
      ...distinct(hits.map(({ note }) => note)),
      ...settingsNotes(request, resolvConf, cut),
      ...measurementNotes(queries, waitMs, config.timeoutMs),
    ],
    findings,
  };
}
