import type { TargetedSubmitEvent, VNode } from 'preact';
import type { ReachQuestion } from '../state/use-reach.ts';

interface ReachFormProps {
  available: boolean;
  onStart(question: ReachQuestion): void;
}

function Field({ name, label, hint }: { name: keyof ReachQuestion; label: string; hint: string }): VNode {
  return (
    <label>
      {label}
      <input name={name} placeholder={hint} required={name === 'target'} autocomplete="off" spellcheck={false} />
    </label>
  );
}

/** The button is never `disabled`, which would drop its focus. */
export function ReachForm({ available, onStart }: ReachFormProps): VNode {
  function submit(event: TargetedSubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const text = (name: string): string => String(form.get(name)).trim();
    const optional = (name: string): string | undefined => text(name).toLowerCase() || undefined;
    if (available)
      onStart({
        target: text('target'),
        namespace: optional('namespace'),
        node: optional('node'),
        udp: form.has('udp'),
      });
  }
  return (
    <form id="start-reach" class="line" onSubmit={submit}>
      <Field name="target" label="Can a pod reach" hint="orders:8080 or a URL" />
      <Field name="namespace" label="from namespace" hint="default" />
      <Field name="node" label="on node" hint="any" />
      <label>
        <input type="checkbox" name="udp" />
        UDP
      </label>
      <button type="submit" aria-disabled={!available}>
        Try it
      </button>
    </form>
  );
}
