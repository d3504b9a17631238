// What a sweep can say of a Service's name, a configured name, an ingress host, or all those of a namespace.

import { addTo, distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import { count, list } from '../basics/words.ts';
import { isJudgedByObjects } from '../cluster/host-info.ts';
import { canRun } from '../evidence/runnable.ts';
import type { Series } from '../evidence/series.ts';
import { LOOPBACK_REASON } from '../ingress/loopback.ts';
import { REST_OF_COMPLETE_SWEEP } from '../loop/out-of-time.ts';
import { recordsOf } from '../probes/answer.ts';
import { serviceName, serviceQuestions } from '../topology/questions.ts';
import { fine, type Outcome, unsure, worstOf } from './answer.ts';
import { AGAIN, type Answering, codesOf, explaining, failing, idsOf, isSerious, mutedRemark } from './answering.ts';
import type { Finding } from './finding.ts';
import { wasNotFollowed } from './results.ts';

const MAX_UNCHECKED = 500;
const MAX_RESOLVED = 32;
const NAME_SHELVES = ['dns service', 'dns cluster', 'dns extra', 'host'] as const;
const OUT_OF_BUDGET = "The sweep's time and budget ran out before its turn.";
const CERTIFICATE_ONLY =
  "cert-manager's objects show no fault. It is a wildcard, or in no Ingress or route, so it was not looked up.";
const EXCLUDED = 'Take the namespace out of excludedNamespaces in the config to have it checked.';

export interface NameAnswers {
  /** The name is a full one. */
  name(name: string): Outcome;
  namespace(namespace: string): Outcome;
}

function resolvedTo(series: Series[]): string[] | undefined {
  const records = series.flatMap(({ probe, samples }) => {
    const last = samples.at(-1);
    return probe.kind === 'dns' ? recordsOf(last?.answer, probe.type) : (last?.host?.pod?.addresses ?? []);
  });
  return records.length > 0
    ? distinct(records)
        .slice(0, MAX_RESOLVED)
        .map((record) => plain(record))
    : undefined;
}

export function createNameAnswers(answering: Answering): NameAnswers {
  const { assessment, findings, byId, undecided } = answering;
  const { snapshot, topology, diagnosis } = assessment;
  const { inventory, settings, index } = snapshot;
  const { domain } = topology.dns;
  const byName = new Map<string, Series[]>();
  for (const series of NAME_SHELVES.flatMap((shelf) => index.planned(shelf))) {
    const { probe } = series;
    if (probe.kind === 'host') addTo(byName, probe.host.name, series);
    if (probe.kind === 'dns') addTo(byName, probe.name, series);
  }
  const blaming = new Map<string, Finding[]>();
  for (const finding of findings) for (const name of finding.names) addTo(blaming, name, finding);
  const noted = new Map(diagnosis.notChecked.flatMap(({ names, reason }) => names.map((name) => [name, reason])));
  const services = new Map(domain === undefined ? [] : inventory.services.map((it) => [serviceName(it, domain), it]));
  const hosts = new Map(inventory.hosts.map((host) => [host.name, host]));
  const hasRun = ({ samples }: Series): boolean => samples.length > 0;

  /** The same sweep would start with the same names again, so repeating it is no help. */
  function adviceOnBudget(): string {
    if (diagnosis.notChecked.some(({ check }) => check === REST_OF_COMPLETE_SWEEP))
      return 'Sweep again, and let it finish. Or sweep the rest by name; the JSON report lists them under "asked".';
    const reached = index.planned('host').filter(hasRun).length;
    const size = reached > 1 && reached < index.planned('host').length ? `at most ${reached}` : 'fewer';
    return `Add --complete, or sweep the rest by name, ${size} at a time; the JSON report lists them under "asked". Or read "whydns status", since continuous probing takes every name in turn.`;
  }
  const budgetAdvice = adviceOnBudget();

  /** A headless Service with no ready pod has no record, for example. */
  function hasNoQuestion(name: string): boolean {
    const service = services.get(name);
    return service ? serviceQuestions(service, domain ?? '').length === 0 : name.startsWith('*.');
  }

  function unplanned(name: string): Outcome {
    const namespace = (services.get(name) ?? hosts.get(name))?.namespace;
    if (namespace !== undefined && settings.excludedNamespaces.includes(namespace))
      return unsure('The config excludes its namespace.', EXCLUDED);
    if (!hasNoQuestion(name)) return unsure('No agent could be asked to look it up.', AGAIN);
    const service = services.get(name);
    return service?.externalName === undefined && service?.readyEndpoints === 0
      ? unsure('It is a headless Service with no ready pod, so it has no record.', 'Look at its pods.')
      : unsure('It has no record that whydns can check.');
  }

  function answerName(name: string): Outcome {
    const series = byName.get(name) ?? [];
    const bearing = distinct([...(blaming.get(name) ?? []), ...explaining(series, answering)]);
    if (bearing.some(isSerious)) return failing('It fails because of', bearing.filter(isSerious));
    if (series.length === 0) return unplanned(name);
    const ran = series.filter(hasRun);
    if (ran.length === 0) {
      return series.some(({ probe }) => canRun(probe, topology))
        ? unsure(OUT_OF_BUDGET, budgetAdvice)
        : unsure('The agent that was to look it up does not report.', AGAIN);
    }
    if (ran.some(({ probe }) => undecided.has(probe.id)))
      return unsure('It fails, and it is too early to say why.', 'Sweep it again, by itself.');
    if (ran.every(wasNotFollowed)) return unsure(LOOPBACK_REASON, 'Try it from the machine that it is meant for.');
    const note = noted.get(name);
    const failed = ran.filter(({ failures }) => failures > 0);
    if (failed.some((each) => explaining([each], answering).length === 0))
      return unsure(`It fails, but that may be no fault.${note ? ` ${note}` : ''}`, 'Sweep again in a minute.');
    const isHost = series.some(({ probe }) => probe.kind === 'host');
    const isCertificateOnly = series.every(({ probe }) => probe.kind === 'host' && isJudgedByObjects(probe.host));
    const asHost = isCertificateOnly ? CERTIFICATE_ONLY : 'It passed its checks as an ingress host.';
    const passed = isHost ? asHost : 'It resolves as it should.';
    const summary = failed.length > 0 ? 'It has no finding above info.' : passed;
    return {
      ...fine(summary + mutedRemark(bearing) + (note ? ` A part was not checked: ${note}` : '')),
      findings: idsOf(bearing),
    };
  }

  const members = new Map<string, string[]>();
  for (const [name, { namespace }] of [...services, ...hosts]) addTo(members, namespace, name);
  const inUse = new Set([...inventory.services, ...inventory.hosts].map(({ namespace }) => namespace));

  function answerNamespace(namespace: string): Outcome {
    if (settings.excludedNamespaces.includes(namespace)) return unsure('The config excludes it.', EXCLUDED);
    if (!inventory.loaded || inventory.incomplete || domain === undefined)
      return unsure('whydns knows too little of the cluster to list its names.', AGAIN);
    if (!inUse.has(namespace))
      return {
        ...unsure('It has no Service and no ingress host, or it does not exist.', 'Check its spelling.'),
        empty: true,
      };
    const all = members.get(namespace) ?? [];
    const isChecked = (name: string): boolean =>
      byName.has(name) ? !byName.get(name)?.every(wasNotFollowed) : !hasNoQuestion(name);
    const names = all.filter((name) => blaming.get(name)?.some(isSerious) || isChecked(name));
    if (names.length === 0) return unsure('None of its names has a record that whydns can check.');

    const outcomes = names.map((name) => ({ name, ...answerName(name) }));
    const bad = outcomes.filter(({ status }) => status === 'degraded');
    const open = outcomes.filter(({ status }) => status === 'unknown');
    const late = open.filter(({ summary }) => summary === OUT_OF_BUDGET);
    const bearing = distinct(outcomes.flatMap((each) => each.findings).map((id) => byId.get(id)));
    const hostCount = names.filter((name) => hosts.has(name)).length;
    const whole = list([
      names.length > hostCount ? count(names.length - hostCount, 'Service name') : undefined,
      hostCount > 0 ? count(hostCount, 'ingress host') : undefined,
    ]);
    const parts = [
      bad.length > 0 && `${bad.length} failed because of ${codesOf(bearing.filter(isSerious))}`,
      late.length > 0 && `${late.length} went unchecked as the sweep's time and budget ran out`,
      open.length > late.length && `${open.length - late.length} gave no clear result`,
      names.length > bad.length + open.length && `${names.length - bad.length - open.length} passed`,
    ].filter((part) => part !== false);
    const skipped = all.length > names.length ? ` ${all.length - names.length} more had no record to check.` : '';
    return {
      status: worstOf(outcomes.map(({ status }) => status)),
      summary: `Of its ${whole}, ${list(parts)}.${skipped}${mutedRemark(bearing)}`,
      advice: (late[0] ?? open[0])?.advice,
      findings: idsOf([...bearing.filter(isSerious), ...bearing]),
      unchecked: open.length > 0 ? open.slice(0, MAX_UNCHECKED).map(({ name }) => name) : undefined,
    };
  }

  return {
    name: (name) => ({ ...answerName(name), resolvedTo: resolvedTo(byName.get(name) ?? []) }),
    namespace: answerNamespace,
  };
}
