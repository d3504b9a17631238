// The commands of a runbook's section "Confirm it by hand", each with the shell that its text asks for.
export type Shell = 'own' | 'pod' | 'host';

export interface Step {
  shell: Shell;
  script: string;
}

const PLACEHOLDER = /(?<![$\w-])[A-Z][A-Z0-9_]{2,}\b(?!=)/g;
/** Words in capitals that mean themselves. */
const LITERALS = new Set('AAAA CAA CNAME SOA TXT DNS TCP UDP HTTP FORWARD POSTROUTING DROP REJECT'.split(' '));
const SPANS_LINES = /\\$|^\w+=|\bdo$|\|$|<</m;

function shellOf(prose: string, before: Shell): Shell {
  const [last] = [...prose.matchAll(/pod\s+shell|host\s+shell|as\s+root|own\s+machine/gi)].at(-1) ?? [];
  if (!last) return before;
  return /^pod/i.test(last) ? 'pod' : /^own/i.test(last) ? 'own' : 'host';
}

export function stepsOf(runbook: string): Step[] {
  const section = runbook.split(/^## /m).find((each) => each.startsWith('Confirm it by hand')) ?? '';
  let shell: Shell = 'own';
  return [...section.matchAll(/(.*?)^ *```sh\n(.*?)^ *```/gms)].flatMap(([, prose = '', block = '']) => {
    shell = shellOf(prose, shell);
    const code = block.replace(/(^| +)# .*$/gm, '').trim();
    const scripts = SPANS_LINES.test(code) ? [code] : code.split('\n').filter(Boolean);
    return scripts.map((script): Step => ({ shell: /\b(kubectl|whydns) /.test(script) ? 'own' : shell, script }));
  });
}

export function fill(
  script: string,
  values: Record<string, string | undefined>,
): { script: string; lacking: string[] } {
  const lacking: string[] = [];
  const filled = script.replace(PLACEHOLDER, (word) => {
    if (!LITERALS.has(word) && !values[word]) lacking.push(word);
    return values[word] || word;
  });
  return { script: filled, lacking };
}
