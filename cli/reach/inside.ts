import { POD_TRAFFIC_BLOCKED } from '../../core/inside/blocked.ts';
import { explainFromInside } from '../../core/inside/explain.ts';
import { insideFactsOf, insideTaskOf } from '../../core/reach/inside/task.ts';
import { judge } from '../../core/reach/judge.ts';
import type { CallerFacts } from '../../core/reach/model/facts.ts';
import type { Reach } from '../../core/reach/model/result.ts';
import { reportRefusal } from '../inside/option.ts';
import { runInside } from '../inside/run.ts';
import type { Kube } from '../kube/api.ts';
import type { PodName } from '../kube/pod.ts';
import { warn } from '../terminal/terminal.ts';

/** Judges the path again, with what the pod itself saw. */
export async function reachInside(
  kube: Kube,
  pod: Required<PodName>,
  predicted: Reach,
  facts: CallerFacts,
): Promise<Reach> {
  const { measurement } = predicted;
  const run = await runInside(kube, pod, insideTaskOf(measurement), { announce: warn });
  if ('refusal' in run) return { ...predicted, notChecked: [reportRefusal(run.refusal), ...predicted.notChecked] };
  const own = measurement.lookup && explainFromInside(measurement.lookup, run.seen, pod.name);
  // A policy that denies DNS explains the pod's silence, and its own hop names it.
  const isDenied = predicted.hops.some(({ name, state }) => name.endsWith('-policy') && state === 'broken');
  const lookup = own && {
    ...own,
    findings: own.findings.filter(({ code }) => !isDenied || code !== POD_TRAFFIC_BLOCKED),
  };
  const inside = insideFactsOf(measurement, run.seen, facts.pod ?? {});
  const reach = judge({ ...measurement, lookup }, { ...facts, inside });
  const differences = [
    ...(reach.status === predicted.status
      ? []
      : [`The pod's own measurement changes the verdict. The prediction was: ${predicted.summary}`]),
    ...(lookup?.notes.filter((note) => !measurement.lookup?.notes.includes(note)) ?? []),
  ];
  return { ...reach, notes: [...new Set([...differences, ...reach.notes, ...run.notes])] };
}
