// What a list says about the rows that it does not show.
import type { VNode } from 'preact';
import { count } from './format.ts';

export function Empty({ children }: { children: string }): VNode {
  return <p class="empty">{children}</p>;
}

export function ShownOf({ shown, matching, noun }: { shown: number; matching: number; noun: string }): VNode | null {
  if (shown >= matching) return null;
  return <p class="quiet">{`Showing ${shown} of ${count(matching, noun)}, worst first. Search for the others.`}</p>;
}
