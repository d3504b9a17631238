// What only the command can add to a sweep's answers.
import { distinct } from '../../core/basics/collections.ts';
import { normalizeName } from '../../core/basics/names.ts';
import { asksAnything, type SweepRequest } from '../../core/plan/focus.ts';
import { type Answer, fine, type Outcome, unsure, verdictOf } from '../../core/report/answer.ts';
import { failing, isSerious } from '../../core/report/answering.ts';
import type { Report } from '../../core/report/report.ts';

type Subject = Pick<Answer, 'kind' | 'name'>;

const NO_FAULT = fine('The sweep found no fault with it.');
const EMPTY: Outcome = { ...unsure('It has no Service and no ingress host, or the config excludes it.'), empty: true };

/** As the aggregator reads it. */
export function normalized({ nodes, names, namespaces }: SweepRequest): SweepRequest {
  const tidy = (texts: string[]): string[] => distinct(texts.map((text) => normalizeName(text) ?? text));
  return { nodes: tidy(nodes), names: tidy(names), namespaces: tidy(namespaces) };
}

function subjectsIn(request: SweepRequest): Subject[] {
  const { nodes, names, namespaces } = normalized(request);
  const of = (kind: Answer['kind'], all: string[]): Subject[] => all.map((name) => ({ kind, name }));
  return [...of('node', nodes), ...of('name', names), ...of('namespace', namespaces)];
}

/** The notes that mean that a node itself went unprobed. Others, as on a missing kube-proxy, are about one check. */
const isAboutNode = (check: string): boolean => /^(nodes|failing probes|the (pod|host) network)$/.test(check);

/** An older aggregator gives no answers, so they are read from its findings and its notes. */
function inferred({ kind, name }: Subject, { findings, notChecked, coverage }: Report, request: SweepRequest): Outcome {
  const isIt = (blamed: { nodes: string[]; names: string[] }): boolean =>
    kind === 'namespace'
      ? blamed.names.some((each) => each.includes(`.${name}.svc.`))
      : blamed.nodes.includes(name) ||
        (kind === 'name' && blamed.names.some((each) => each === name || each.startsWith(`${name}.svc.`)));
  // Such a sweep probes no other hosts, so a tenant finding that no name accounts for is a namespace's.
  const isInIt = ({ scope, namespace, names }: Report['findings'][number]): boolean =>
    kind === 'namespace' &&
    scope === 'tenant' &&
    (namespace === name || (namespace === undefined && !names.every((each) => request.names.includes(each))));
  const bearing = findings.filter((finding) => isSerious(finding) && (isIt(finding) || isInIt(finding)));
  if (bearing.length > 0) return failing('It has the finding', bearing);

  const gap = notChecked.find((note) =>
    note.check === 'failing hosts' ? kind === 'namespace' || isIt(note) : isAboutNode(note.check) && isIt(note),
  );
  if (gap) return unsure(gap.reason);
  if (kind === 'namespace' && notChecked.some(({ check }) => check === `namespace ${name}`)) return EMPTY;
  const { checked = 0, planned = 0 } = coverage?.hosts ?? {};
  if (kind === 'node' || checked >= planned) return NO_FAULT;
  return unsure(
    `The sweep's time and budget ran out after ${checked} of ${planned} ingress hosts.`,
    'Sweep fewer names at a time. Or read "whydns status", since continuous probing takes every name in turn.',
  );
}

/** Gives the report with these answers, and the verdict that follows. */
export function withAnswers<R extends Report>(report: R, asked: Answer[]): R {
  return asked.length > 0 ? { ...report, asked, verdict: verdictOf({ ...report, asked }) } : report;
}

/** `unverified` are the namespaces that the caller may not read. The others exist, so an empty one is no typing error. */
export function answered(report: Report, request: SweepRequest, unverified: string[]): Report {
  if (!asksAnything(request)) return report;
  const asked =
    report.asked ?? subjectsIn(request).map((it): Answer => ({ ...it, ...inferred(it, report, normalized(request)) }));
  const settle = (answer: Answer): Answer =>
    unverified.includes(answer.name)
      ? { ...answer, advice: 'Check its spelling, since you may not read whether it exists.' }
      : { ...answer, ...fine('It exists, and holds nothing that whydns checks.'), advice: undefined };
  return withAnswers(
    report,
    asked.map((answer) => (answer.empty ? settle(answer) : answer)),
  );
}

/** A stored report is from before the question, and so answers none of it. */
export function unanswered(request: SweepRequest): Answer[] {
  const outcome = unsure('The aggregator could not be reached, so the sweep gave no result.');
  return subjectsIn(request).map((subject) => ({ ...subject, ...outcome }));
}
