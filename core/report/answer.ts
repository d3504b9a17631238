// The answer about one thing that a sweep was asked to test. The page's script imports this file too.
import { count, list } from '../basics/words.ts';

export type Status = 'healthy' | 'degraded' | 'unknown';

export interface Answer {
  kind: 'node' | 'name' | 'namespace';
  name: string;
  status: Status;
  summary: string;
  /** What to do next, where no finding says so. */
  advice?: string;
  /** Of a name, what a pod's lookup gave: its addresses, or the target of an ExternalName. */
  resolvedTo?: string[];
  /** The ids of the findings that bear on it. */
  findings: string[];
  /** Of a namespace, its first names that have no usable result. */
  unchecked?: string[];
  /** Set for a namespace with nothing in it, which the aggregator cannot tell from a misspelt one. */
  empty?: true;
}

/** An answer, before it is known to what. */
export type Outcome = Omit<Answer, 'kind' | 'name'>;

export const fine = (summary: string): Outcome => ({ status: 'healthy', summary, findings: [] });

export function unsure(summary: string, advice?: string): Outcome {
  return { status: 'unknown', summary, advice, findings: [] };
}

export const resolvedLine = ({ resolvedTo = [] }: Answer): string | undefined =>
  resolvedTo.length > 0 ? `It resolved to ${list(resolvedTo)}.` : undefined;

export function worstOf(statuses: Status[]): Status {
  return statuses.includes('degraded') ? 'degraded' : statuses.includes('unknown') ? 'unknown' : 'healthy';
}

/** The cluster's status and the answers, taken together. The command's exit code and its headline both follow it. */
export function verdictOf({ status, asked = [] }: { status: Status; asked?: Answer[] }): Status {
  return worstOf([status, ...asked.map((answer) => answer.status)]);
}

/** Gives "node n1 and namespace shop", or "12 names". */
export function subjectsOf(answers: Answer[]): string {
  return list(
    (['node', 'name', 'namespace'] as const).map((kind) => {
      const names = answers.filter((answer) => answer.kind === kind).map(({ name }) => name);
      if (names.length !== 1) return names.length > 1 ? count(names.length, kind) : undefined;
      return kind === 'name' ? names[0] : `${kind} ${names[0]}`;
    }),
  );
}

/** It answers the question first, and says "healthy" only where the verdict is that. */
export function askedHeadline(status: Status, asked: Answer[]): string {
  const having = (wanted: Status): Answer[] => asked.filter((answer) => answer.status === wanted);
  const [failing, unknown, all] = [having('degraded'), having('unknown'), subjectsOf(asked)];
  if (failing.length > 0)
    return `Failing: ${subjectsOf(failing)}${unknown.length > 0 ? `; no answer for ${subjectsOf(unknown)}` : ''}`;
  if (unknown.length > 0) {
    return status === 'degraded'
      ? `No answer for ${subjectsOf(unknown)}, and the cluster is degraded`
      : `Could not tell: ${subjectsOf(unknown)}`;
  }
  if (status === 'healthy') return `Healthy: ${all}`;
  return `No fault found with ${all}, but ${status === 'degraded' ? 'the cluster is degraded' : 'could not tell about the cluster'}`;
}
