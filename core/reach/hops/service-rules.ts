// Do the rules on the caller's node lead from the Service's address to its backends?

import { groupBy } from '../../basics/collections.ts';
import { count, list } from '../../basics/words.ts';
import type { Finding } from '../../report/finding.ts';
import { oneOffFinding } from '../../report/one-off-finding.ts';
import type { ServiceFacts } from '../../services/facts.ts';
import { aboutService, labelOf } from '../../services/statement.ts';
import { causeAt, causeInRules } from '../model/cluster-causes.ts';
import { isAnswered } from '../model/dials.ts';
import type { Dial, Measurement } from '../model/measurement.ts';
import type { Hop, HopJudge, HopVerdict, Path } from '../model/result.ts';
import { dialWords, withPort } from '../model/words.ts';
import { seenFronts, standingOf, witnessOf } from './seen.ts';

const NAME = 'service-rules';

function frontLines(fronts: Dial[]): string[] {
  return [...groupBy(fronts, ({ address, port }) => withPort(address, port))].map(([front, dials]) => {
    const failed = dials.filter((dial) => !isAnswered(dial));
    const how = failed.length > 0 ? ` (${list(failed.map(dialWords))})` : '';
    return `${front} answered ${dials.length - failed.length} of ${count(dials.length, 'try', 'tries')}${how}`;
  });
}

/** The Service's address fails while its backends answer the same caller. */
function blame(measurement: Measurement, service: ServiceFacts, lines: string[]): Finding {
  const { caller, backends, destination, proxyHealthy } = measurement;
  const name = labelOf(service);
  const evidence = [
    ...lines,
    `straight to its ${count(backends.length, 'backend')}, from the same place: all answered`,
  ];
  if (destination?.way === 'cluster-ip') {
    const statement = {
      severity: 'critical' as const,
      nodes: [caller.node],
      summary: `On ${caller.node}, connections to the Service ${name} fail while its backends answer, so the Service rules there are missing or out of date.`,
      evidence: [
        ...evidence,
        ...(proxyHealthy === false ? ['the Service proxy there does not report itself healthy'] : []),
      ],
      fix: `Read the log of kube-proxy, or of what replaces it, on ${caller.node}, then restart it.`,
    };
    return oneOffFinding('service-proxy-broken', statement, measurement);
  }
  const front = destination?.way === 'node-port' ? 'node port' : 'load balancer';
  const local =
    service.externalTrafficPolicy === 'Local'
      ? ' Its spec.externalTrafficPolicy is Local, so a node with none of its pods drops such traffic.'
      : '';
  const words = {
    summary: `Connections to the ${front} of the Service ${name} fail, while its backends answer.${local}`,
    evidence,
    fix: `From inside the cluster, connect to ${service.name}.${service.namespace}. Otherwise check the ${front}, the firewall in front of the nodes, and whether a NetworkPolicy admits the nodes' addresses, from which such traffic arrives.`,
  };
  return oneOffFinding('target-unreachable', aboutService(service, words), measurement);
}

/** The agent never sees this fault, since it is not one of the backends. */
function hairpinOf({ measurement, facts }: Path): Finding | undefined {
  const own = facts?.pod?.status?.podIPs?.map(({ ip }) => ip) ?? [];
  const callsItself = measurement.backends.some(({ address, onHost }) => !onHost && own.includes(address));
  return callsItself ? causeAt(measurement, ['hairpin-broken']) : undefined;
}

/** For where policies keep the agent from the backends, and so from the Service's address. */
function derived(measurement: Measurement): HopVerdict {
  const { caller, proxyHealthy } = measurement;
  const cause = causeInRules(measurement);
  const hop = { name: NAME, basis: 'derived', from: `whydns's other probes on ${caller.node}` } as const;
  if (!cause && proxyHealthy !== false)
    return { hop: { ...hop, state: 'ok', summary: 'no fault is known in the Service rules' } };
  const fault = cause ? `${caller.node} has ${cause.code}` : `the Service proxy on ${caller.node} is not healthy`;
  return {
    hop: { ...hop, state: 'unknown', summary: `${fault}, and policies keep whydns's agent from trying this Service` },
  };
}

export const serviceRulesHop: HopJudge = (path) => {
  const { measurement } = path;
  const { destination, backends } = measurement;
  const fronts = seenFronts(path);
  const [first] = fronts;
  if (!destination?.service || !first) return undefined;
  const lines = frontLines(fronts);
  const measured = (state: Hop['state'], summary: string, finding?: Finding): HopVerdict => ({
    hop: { name: NAME, state, summary, basis: 'measured', from: witnessOf(path, first) },
    findings: finding && [finding],
  });

  const hairpin = hairpinOf(path);
  if (hairpin) {
    const summary = 'the Service can pick the calling pod itself, and such connections hang on its node';
    return { hop: { name: NAME, state: 'broken', summary, basis: 'derived', from: hairpin.code }, findings: [hairpin] };
  }
  if (fronts.every(isAnswered)) return measured('ok', list(lines));
  const standings = backends.map((backend) => standingOf(path, backend).is);
  if (!standings.every((is) => is === 'reached')) {
    if (standings.every((is) => is === 'reached' || is === 'listening')) return derived(measurement);
    return {
      hop: {
        name: NAME,
        state: 'not-checked',
        summary: `${list(lines)}, which says nothing of the rules unless every backend answers`,
      },
    };
  }

  const summary = `${list(lines)}, while the backends answer`;
  const cause = causeInRules(measurement);
  if (cause) return measured('broken', summary, cause);
  if (fronts.every((dial) => isAnswered(dial) || !dial.ending)) return measured('unknown', summary);
  if (backends.length < destination.backendCount && fronts.some(isAnswered))
    return measured('unknown', `${list(lines)}, so a backend outside the sample may be failing`);
  return measured('broken', summary, blame(measurement, destination.service, lines));
};
