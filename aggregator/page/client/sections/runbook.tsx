import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { read } from '../state/api.ts';

// The runbooks use little of Markdown, and the page's policy forbids parsing any string as HTML.
const inline = (text: string): (VNode | string)[] =>
  text.split('`').map((part, index) => (index % 2 ? <code>{part}</code> : part.replaceAll('**', '')));

function Prose({ text }: { text: string }): VNode {
  if (text.startsWith('#')) return <h4>{text.replace(/^#+ /, '')}</h4>;
  if (!text.startsWith('|')) return <p>{inline(text)}</p>;
  const rows = text.split('\n').filter((row) => !/^[|\s-]+$/.test(row));
  return (
    <table>
      {rows.map((row) => (
        <tr>
          {row
            .split(/(?<!\\)\|/)
            .slice(1, -1)
            .map((cell) => (
              <td>{inline(cell)}</td>
            ))}
        </tr>
      ))}
    </table>
  );
}

function blocks(text: string): VNode[] {
  return text
    .split(/^ *```.*\n?/m)
    .flatMap((part, index) =>
      index % 2
        ? [<pre>{part.trimEnd()}</pre>]
        : part.split(/\n\n|\n(?=- |\d+\. )/).flatMap((each) => (each.trim() ? [<Prose text={each.trim()} />] : [])),
    );
}

/** Fetched when it is first opened. */
export function Runbook({ code }: { code: string }): VNode {
  const [text, setText] = useState<string>();
  const [problem, setProblem] = useState<string>();
  async function load(): Promise<void> {
    try {
      const { runbooks } = await read<{ runbooks: { text: string }[] }>(`runbooks?code=${encodeURIComponent(code)}`);
      setText(runbooks[0]?.text ?? 'This aggregator has no runbook for that code.');
    } catch {
      setProblem(`The runbook could not be loaded. Open it again, or run: whydns runbook ${code}`);
    }
  }
  return (
    <div class="runbook">
      <details onToggle={(event) => event.currentTarget.open && text === undefined && load()}>
        <summary>{`Runbook for ${code}`}</summary>
        {text === undefined ? <p class="quiet">{problem ?? 'Loading…'}</p> : blocks(text)}
      </details>
    </div>
  );
}
