import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';

interface FoldProps {
  /** What the fold is about, so that it can be found in the document. */
  subject: string;
  /** Gives it an address. Following that unfolds it. */
  anchor?: string;
  class: string;
  openAtFirst?: boolean;
  /** A `summary`, and then the body. */
  children: ComponentChildren;
}

/** Give it a `key` in a list, or its being open stays with the position when the list changes. */
export function Fold({ subject, anchor, class: classes, openAtFirst = false, children }: FoldProps): VNode {
  // Preact writes `open` only when the value changes. It never does, so from now on it is the reader's choice.
  const [open] = useState(openAtFirst);
  return (
    <details id={anchor} class={classes} data-key={subject} open={open}>
      {children}
    </details>
  );
}
