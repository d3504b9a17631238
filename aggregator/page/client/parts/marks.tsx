// The signs for health and severity.
import type { VNode } from 'preact';
import type { Severity } from '../../../../core/cluster/statement.ts';
import type { Health, Tally } from '../../health.ts';
import { number } from './format.ts';
import { LOOK_OF, type Look, WORDS } from './look.ts';

/** Each look has its own sign as well as its colour. Without a label, the text beside it must say the same. */
export function Mark({ look, label }: { look: Look; label?: string }): VNode {
  if (!label) return <span class={`mark ${look}`} aria-hidden="true" />;
  return <span class={`mark ${look}`} role="img" aria-label={label} title={label} />;
}

export function Marked({ look, label, text }: { look: Look; label?: string; text: string }): VNode {
  return (
    <span class="marked">
      <Mark look={look} label={label} />
      {text}
    </span>
  );
}

export function Badge({ severity }: { severity: Severity }): VNode {
  return (
    <span class={`badge ${LOOK_OF[severity]}`}>
      <Mark look={LOOK_OF[severity]} />
      {severity}
    </span>
  );
}

/** Counts the states that occur, and so doubles as the key to their signs. */
export function Legend({ tally, words = WORDS }: { tally: Tally; words?: Record<Look, string> }): VNode {
  const present = (Object.keys(tally) as Health[]).filter((health) => tally[health] > 0);
  return (
    <span class="legend">
      {present.map((health) => (
        <Marked key={health} look={health} text={`${number(tally[health])} ${words[health]}`} />
      ))}
    </span>
  );
}
