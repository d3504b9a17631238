import { create } from '@bufbuild/protobuf';
import { explainFromInside } from '../../core/inside/explain.ts';
import { InsideTaskSchema } from '../../proto/gen/whydns/v1/inside_pb.ts';
import { reportRefusal } from '../inside/option.ts';
import { runInside } from '../inside/run.ts';
import type { Kube } from '../kube/api.ts';
import type { PodName } from '../kube/pod.ts';
import { warn } from '../terminal/terminal.ts';
import type { CheckedExplanation } from './policy/check.ts';

export async function explainInside(
  kube: Kube,
  pod: Required<PodName>,
  predicted: CheckedExplanation,
): Promise<CheckedExplanation> {
  const run = await runInside(kube, pod, create(InsideTaskSchema, { host: predicted.name }), { announce: warn });
  if ('refusal' in run)
    return {
      ...predicted,
      inside: { measured: false },
      notChecked: [reportRefusal(run.refusal), ...(predicted.notChecked ?? [])],
    };
  const measured = explainFromInside(predicted, run.seen, pod.name);
  return { ...measured, notes: [...measured.notes, ...run.notes] };
}
