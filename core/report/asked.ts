// One answer for each node, name and namespace that a sweep was asked about, in the order of the request.
import { distinct } from '../basics/collections.ts';
import { plain } from '../basics/text.ts';
import type { Assessment } from '../loop/monitor.ts';
import { meaningsOf, type SweepRequest } from '../plan/focus.ts';
import { NOT_FOUND } from '../services/statement.ts';
import { serviceReadingOf } from '../services/two-readings.ts';
import { type Answer, type Outcome, worstOf } from './answer.ts';
import { createNameAnswers } from './answer-names.ts';
import { answerNode, seriesByNode } from './answer-node.ts';
import { startAnswering } from './answering.ts';
import type { Finding } from './finding.ts';

export function answersOf(assessment: Assessment, request: SweepRequest, findings: Finding[]): Answer[] {
  const answering = startAnswering(assessment, findings);
  const { inventory, settings } = assessment.snapshot;
  const meanings = request.names.map((name) => ({ name, ...meaningsOf(name, { ...assessment, inventory }) }));
  const own = seriesByNode(answering, new Set([...request.nodes, ...meanings.flatMap(({ nodes }) => nodes)]));
  const ofNode = (node: string): Outcome => answerNode(node, own.get(node) ?? [], answering);
  const names = createNameAnswers(answering);
  const listed = new Set([...inventory.hosts, ...settings.names].map(({ name }) => name));

  /** A name may stand for several things, such as a Service and a host. The worst of them is the answer. */
  function ofName({ name, services, nodes }: (typeof meanings)[number]): Outcome {
    const itself = listed.has(name) || services.length + nodes.length === 0 ? [name] : [];
    const outcomes = [...distinct([...itself, ...services]).map(names.name), ...nodes.map(ofNode)];
    const worst = worstOf(outcomes.map(({ status }) => status));
    const outcome = outcomes.find(({ status }) => status === worst) ?? names.name(name);
    const isGuess = !listed.has(name) && nodes.length === 0 && !outcome.findings.includes(`${NOT_FOUND}/${name}`);
    const reading = isGuess ? serviceReadingOf(name, inventory, assessment.topology.dns.domain ?? '') : undefined;
    return reading ? { ...outcome, summary: `${reading.says} Taken as a public name: ${outcome.summary}` } : outcome;
  }

  const answer = (kind: Answer['kind'], name: string, outcome: Outcome): Answer => ({
    kind,
    name,
    ...outcome,
    summary: plain(outcome.summary),
  });
  return [
    ...request.nodes.map((node) => answer('node', node, ofNode(node))),
    ...meanings.map((meaning) => answer('name', meaning.name, ofName(meaning))),
    ...request.namespaces.map((namespace) => answer('namespace', namespace, names.namespace(namespace))),
  ];
}
