import { distinct, groupBy } from '../../basics/collections.ts';
import { list } from '../../basics/words.ts';
import { FAILURES_TO_CONFIRM, type Sample } from '../../evidence/series.ts';
import { dnsProbe } from '../../kinds/dns.ts';
import { RCODE } from '../../probes/answer.ts';
import type { DnsProbe, LookupProbe } from '../../probes/probe.ts';
import { upstreamQuestion } from '../../topology/questions.ts';
import { comparableUpstreams, type DirectUpstreams } from '../../topology/upstreams.ts';
import { awaited, type Cause, excusedForGood, present } from '../cause.ts';
import { dnsFailures, type Failure, failuresOf, lookupFailures, plannedDns, type View } from '../view.ts';

const HOSTS_EXAMINED = 4;

interface Split {
  name: string;
  /** Each side has said the same several times. */
  lasting: boolean;
  knownAt: string[];
  deniedAt: string[];
}

const exists = ({ fault, answer }: Sample): boolean | undefined =>
  fault || !answer ? undefined : answer.rcode !== RCODE.nxdomain;

function nameOf(probe: LookupProbe): string {
  return probe.kind === 'dns' ? probe.name : probe.kind === 'host' ? probe.host.name : probe.target.host;
}

/** A denial from the zone that now has the record is only a cache's memory, which has a cause of its own. */
function isRemembered({ answer }: Sample, host: Failure | undefined): boolean {
  const authority = host?.last.host?.authority;
  return !answer?.authoritative && !!authority?.addresses.length && answer?.authorities[0]?.name === authority.soaZone;
}

function compare(view: View, upstreams: DirectUpstreams, name: string, host?: Failure): Split | 'unknown' | undefined {
  const probes = upstreams.servers.map((server) => dnsProbe(upstreams.asker, server, upstreamQuestion(name)));
  const sides = probes.map((probe) => ({
    probe,
    samples: view.peek(probe)?.samples.slice(-FAILURES_TO_CONFIRM) ?? [],
  }));
  const saying = (said: boolean): typeof sides =>
    sides.filter(({ samples }) =>
      samples.slice(-1).some((last) => exists(last) === said && (said || !isRemembered(last, host))),
    );
  const [known, denied] = [saying(true), saying(false)];
  const isSplit = known.length > 0 && denied.length > 0;
  const unasked = sides.filter(({ samples }) => host && samples.length === 0);
  for (const { probe } of isSplit ? sides : unasked) view.look(probe);
  if (!isSplit) return unasked.length > 0 ? 'unknown' : undefined;
  const addresses = (group: typeof sides): string[] => group.map(({ probe }) => probe.server.address);
  const lasting = [...known, ...denied].every(
    ({ samples }) => samples.length === FAILURES_TO_CONFIRM && new Set(samples.map(exists)).size === 1,
  );
  return { name, lasting, knownAt: addresses(known), deniedAt: addresses(denied) };
}

export const dnsUpstreamInconsistent: Cause = {
  code: 'dns-upstream-inconsistent',
  // A new record takes a moment to reach every server.
  holdRounds: 3,
  diagnose(view) {
    const silent = dnsFailures(view, 'upstream');
    const reason = `No usable answer from ${list(silent.map(({ probe }) => probe.server.address))} when a host asks it directly.`;
    const verdicts = excusedForGood(silent, { check: 'whether the upstreams agree', reason });
    const planned = plannedDns(view, 'upstream');
    const upstreams = comparableUpstreams(view);
    if (!upstreams) return verdicts;

    // A host is put to the upstreams only once cluster DNS has denied it, so that no new denial is planted.
    const denied = groupBy(
      failuresOf(view, 'host').filter(({ last }) => last.host?.pod?.rcode === RCODE.nxdomain),
      ({ probe }) => probe.host.name,
    );
    const underWay = view.followUps
      .map(({ probe }) => probe)
      .filter((probe): probe is DnsProbe => probe.kind === 'dns' && probe.purpose === 'upstream');
    const hosts = distinct([
      ...underWay.map(({ name }) => name).filter((name) => view.inventory.hosts.some((host) => host.name === name)),
      ...denied.keys(),
    ]).slice(0, HOSTS_EXAMINED);
    const names = distinct([...planned.map(({ probe }) => probe.name), ...hosts.filter(upstreams.share)]);
    const results = names.map((name) => ({ name, split: compare(view, upstreams, name, denied.get(name)?.[0]) }));
    const splits = results.flatMap(({ split }) => (typeof split === 'object' && split.lasting ? [split] : []));
    const inDoubt = results
      .filter(({ split }) => split === 'unknown' || split?.lasting === false)
      .map(({ name }) => name);
    const failuresFor = (those: string[]): Failure[] =>
      lookupFailures(view).filter(
        ({ probe }) => those.includes(nameOf(probe)) && !(probe.kind === 'dns' && probe.purpose === 'upstream'),
      );
    if (inDoubt.length > 0) verdicts.push(awaited(failuresFor(inDoubt)));
    if (splits.length === 0) return verdicts;

    const affected = splits.map(({ name }) => name).sort();
    return [
      ...verdicts,
      present(failuresFor(affected), {
        severity: 'warning',
        names: affected,
        summary: `Cluster DNS's upstreams disagree on whether ${list(affected)} ${affected.length === 1 ? 'exists' : 'exist'}. It picks one at random, so lookups fail now and then.`,
        evidence: splits
          .slice(0, 6)
          .map(
            ({ name, knownAt, deniedAt }) =>
              `${name}: known at ${list(knownAt)}, NXDOMAIN at ${list(deniedAt)}, ${FAILURES_TO_CONFIRM} times each`,
          ),
        fix: `List only resolvers that see the same names: take ${list(splits.flatMap(({ deniedAt }) => deniedAt))} out of the Corefile or the nodes' resolv.conf, or forward the private zone in a block of its own.`,
      }),
    ];
  },
};
