import { structuredPatch } from 'diff';
import { memoized } from '../basics/collections.ts';
import { hash } from '../basics/hash.ts';
import { plain } from '../basics/text.ts';
import { count } from '../basics/words.ts';
import type { DnsPod } from '../cluster/inventory.ts';
import { outline } from '../topology/corefile-outline.ts';
import { podsOfDns } from './dns-pods.ts';
import type { Watcher } from './watcher.ts';

/** `text` holds no credentials. A line that lost words ends in a mark, which changes when those words do. */
export type SeenCorefile = { name: string; text: string; writtenAt?: number };

const MAX_DIFF_LINES = 40;
const MAX_LINE_LENGTH = 160;
const MAX_QUOTED = 80;
// The work grows with the square of this.
const MAX_EDITS = 300;
// It is too short to tell what the words were.
const MARKS = 0x10000;
// One raw character beyond Latin-1 in a pattern makes Node keep the whole bundle at two bytes a character.
const MARK = /\u2026\d+$/;

// Diagnosis does not read these, but people edit them, and they hold no credentials.
const ALSO_SHOWN =
  /^(rewrite|answer|reload|health|lameduck|ready|loadbalance|log|class|errors|pods|max_concurrent|force_tcp|expire|max_fails|health_check|prefetch|bufsize|import|(\d+\.){3}\d+)$/;

const squeezed = (line: string): string => line.replace(/\s+/g, '');

const seenIn = memoized(({ namespace, corefileIn, corefile = '', corefileChangedAt }: DnsPod): SeenCorefile => {
  const shown = outline(corefile, ALSO_SHOWN).split('\n');
  const lines = corefile
    .trimEnd()
    .split('\n')
    .map((line, index) => {
      const kept = shown[index] ?? '';
      if (squeezed(kept) === squeezed(line)) return kept;
      const lead = kept ? `${kept} ` : `${/^[ \t]*/.exec(line)?.[0]}${line.trim().startsWith('#') ? '# ' : ''}`;
      return `${lead}…${hash(squeezed(line)) % MARKS}`;
    });
  const name = corefileIn ? `${namespace}/${corefileIn}` : namespace;
  return { name, text: `${lines.join('\n')}\n`, writtenAt: corefileChangedAt };
});

function describeEdit(before: string, after: string): { gist: string; diff?: string } {
  const patch = structuredPatch('', '', before, after, '', '', { context: 2, maxEditLength: MAX_EDITS });
  if (!patch) return { gist: `more than ${MAX_EDITS} lines differ` };
  const lines = patch.hunks
    .flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
      `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
      ...lines,
    ])
    .map((line) => line.replace(MARK, '…').replaceAll('\t', '    '))
    .map((line) => `${/^ */.exec(line)?.[0].slice(0, MAX_QUOTED)}${plain(line, MAX_LINE_LENGTH)}`);
  const quoted = (sign: string): string[] =>
    lines.filter((line) => line.startsWith(sign)).map((line) => `"${plain(line.slice(1), MAX_QUOTED)}"`);
  const [removed, added] = [quoted('-'), quoted('+')];
  const tell = (all: string[], verb: string): string[] =>
    all.length === 0 ? [] : [`${all.length === 1 ? all[0] : count(all.length, 'line')} ${verb}`];
  const gist =
    removed.length !== 1 || added.length !== 1
      ? [...tell(added, 'added'), ...tell(removed, 'removed')].join(', ')
      : removed[0] === added[0]
        ? `${added[0]} changed or moved`
        : `${removed[0]} became ${added[0]}`;
  const more = lines.length - MAX_DIFF_LINES;
  const ending = more > 0 ? [`… and ${count(more, 'more line')}`] : [];
  return { gist, diff: [...lines.slice(0, MAX_DIFF_LINES), ...ending].join('\n') };
}

export const corefileEdits: Watcher<SeenCorefile> = {
  look(view) {
    // In a rollout to another ConfigMap, the pods differ.
    const [latest] = podsOfDns(view)
      .filter(({ corefile }) => corefile !== undefined)
      .sort((a, b) => (b.corefileChangedAt ?? 0) - (a.corefileChangedAt ?? 0));
    return latest && seenIn(latest);
  },
  compare(before, { name, text, writtenAt }) {
    if (text === before.text) return [];
    const { gist, diff } = describeEdit(before.text, text);
    const summary = `the Corefile in ${name} was edited: ${gist}`;
    return [{ kind: 'corefile', part: 'dns', name, summary, diff, stampedAt: writtenAt }];
  },
};
