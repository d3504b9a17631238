import { Option } from 'commander';
import type { NotChecked } from '../../core/cluster/statement.ts';
import { unchecked } from '../../core/reach/model/unchecked.ts';
import { CliError } from '../terminal/exit.ts';
import { warn } from '../terminal/terminal.ts';

export function insideOption(): Option {
  return new Option(
    '--inside',
    'measure from inside the --pod, through an ephemeral container that stays on its record',
  );
}

export function requirePodForInside({ inside, pod }: { inside?: boolean; pod?: unknown }): void {
  if (inside && !pod) throw new CliError('--inside needs a pod to measure from. Give --pod NAMESPACE/POD.');
}

/** Says it on stderr too, since the answer that follows is not the one that was asked for. */
export function reportRefusal(refusal: string): NotChecked {
  const reason = `Nothing was measured inside the pod, because ${refusal}. The answer is derived without it.`;
  warn(reason);
  return unchecked('inside the pod', reason);
}
