import type { VNode } from 'preact';
import { TextForm } from '../parts/text-form.tsx';

const COMMAND = "kubectl -n whydns get secret whydns-keys -o jsonpath='{.data.api-token}' | base64 -d";
// Anything else cannot be sent in a header.
const PRINTABLE = '\\s*[!-~]+\\s*';

export function TokenForm({ refused, onToken }: { refused: boolean; onToken(token: string): void }): VNode {
  return (
    <TextForm id="token" class="card padded" onText={onToken}>
      <p>Paste the token that this prints. It is kept for this tab only.</p>
      <p>
        <code class="chip">{COMMAND}</code>
      </p>
      <div class="line">
        <input name="token" type="password" aria-label="API token" autocomplete="off" required pattern={PRINTABLE} />
        <button type="submit">Continue</button>
      </div>
      {refused && (
        <p class="note" role="alert">
          The aggregator refused that token.
        </p>
      )}
    </TextForm>
  );
}
