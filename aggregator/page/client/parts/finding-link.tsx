import type { VNode } from 'preact';
import { addressOf, type Occurrence } from './address.ts';

export function FindingLink({ finding }: { finding: Occurrence }): VNode {
  return (
    <a class="permalink" href={addressOf(finding)}>
      Link to this finding
    </a>
  );
}
