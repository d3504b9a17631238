import type { ComponentChildren, VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { useKeptFocus } from './use-kept-focus.ts';

interface SectionProps {
  id: string;
  title: string;
  /** What stands beside the title. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ id, title, aside, children }: SectionProps): VNode {
  const section = useRef<HTMLElement>(null);
  useKeptFocus(section);
  return (
    <section ref={section} id={id} tabIndex={-1} aria-labelledby={`${id}-title`}>
      <div class="heading">
        <h2 id={`${id}-title`}>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}
