import type { ComponentChildren, TargetedSubmitEvent, VNode } from 'preact';

interface TextFormProps {
  id: string;
  class: string;
  onText(text: string): void;
  children: ComponentChildren;
}

/** A form with one input, whose text is the browser's to keep until it is submitted. */
export function TextForm({ id, class: classes, onText, children }: TextFormProps): VNode {
  function submit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    onText(event.currentTarget.querySelector('input')?.value.trim() ?? '');
  }
  return (
    <form id={id} class={classes} onSubmit={submit}>
      {children}
    </form>
  );
}
