import type { Ref, VNode } from 'preact';
import { TextForm } from '../parts/text-form.tsx';

const LABEL = 'Host, URL, Service or node (optional)';

interface SweepFormProps {
  available: boolean;
  buttonRef: Ref<HTMLButtonElement>;
  onStart(name: string): void;
}

/** The button is never `disabled`, which would drop its focus. */
export function SweepForm({ available, buttonRef, onStart }: SweepFormProps): VNode {
  return (
    <TextForm id="start-sweep" class="line" onText={(name) => available && onStart(name)}>
      <input name="name" placeholder={LABEL} aria-label={LABEL} autocomplete="off" spellcheck={false} />
      <button ref={buttonRef} type="submit" aria-disabled={!available}>
        Sweep now
      </button>
    </TextForm>
  );
}
