// Runs what a finding and its runbook tell the reader to paste, while the fault lasts.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, run } from './lab.ts';
import { placeholdersFor } from './placeholders.ts';
import type { Finding } from './report.ts';
import { fill, stepsOf } from './runbook-steps.ts';

// Many steps wait for a reply that the fault withholds. A mistake in a command shows well before this.
const STEP_SECONDS = 3;
const FINDING_SECONDS = 30;
const MISTAKE =
  /syntax error|command not found|unknown (shorthand )?(flag|option|command)|(invalid|unrecognized|illegal) option|usage:|couldn't get address|doesn't have a resource type|is not a legal name|^error: /im;
const CHANGES = /^kubectl .*\b(delete|patch) /;
/** These need a terminal, an image from outside, or cert-manager. */
const CANNOT_RUN = /^cmctl |\bkubectl .*\b(edit|run|debug|exec|port-forward) /;
const WHYDNS = `whydns() { "${process.execPath}" "${join(ROOT, 'dist/cli/whydns.mjs')}" "$@"; }`;

let built: Promise<string> | undefined;

function paste(place: string[], script: string, seconds: number): Promise<{ code: unknown; stderr: string }> {
  const args = [...place, 'timeout', String(seconds), 'bash', '--norc', '-c', `${WHYDNS}\n${script}`];
  return new Promise((resolve) => {
    const child = execFile(join(ROOT, 'test/lab/lab'), args, { maxBuffer: 64 << 20 }, (error, _, stderr) =>
      resolve({ code: error?.code ?? 0, stderr: stderr.trim() }),
    );
    child.stdin?.end();
  });
}

async function tryOwn(command: string): Promise<string[]> {
  const { code, stderr } = await paste(
    ['on', 'cp'],
    CHANGES.test(command) ? `${command} --dry-run=server` : command,
    FINDING_SECONDS,
  );
  const isVerdict = command.startsWith('whydns ') && code === 1;
  return code === 0 || isVerdict ? [] : [`${command}: exit ${code}: ${stderr}`];
}

async function tryFinding(finding: Finding, faulty: string): Promise<string[]> {
  const values = await placeholdersFor(finding, faulty);
  const places = { own: ['on', 'cp'], host: ['on', values.NODE], pod: ['pod', 'whydns', values.AGENT_POD ?? ''] };
  const steps = stepsOf(readFileSync(join(ROOT, `docs/causes/${finding.code}.md`), 'utf8')).map((step) => ({
    ...step,
    ...fill(step.script, values),
  }));
  const runnable = steps.filter(({ script, lacking }) => lacking.length === 0 && !CANNOT_RUN.test(script));
  const commands = (finding.commands ?? []).filter((each) => !CANNOT_RUN.test(each));
  const flaws = await Promise.all([
    ...commands.map(tryOwn),
    ...runnable.map(async ({ shell, script }) => {
      const { code, stderr } = await paste(places[shell], script, shell === 'own' ? FINDING_SECONDS : STEP_SECONDS);
      // An object that the fault has removed is what some steps are meant to show.
      const isMistake =
        code === 126 || code === 127 || MISTAKE.test(stderr.replace(/^Error from server \(NotFound\).*/gm, ''));
      return isMistake ? [`runbook ${finding.code}: ${script}: ${stderr}`] : [];
    }),
  ]);
  console.log(
    `  ${finding.code}: ran ${commands.length} of its commands, and ${runnable.length} of ${steps.length} runbook steps`,
  );
  for (const step of steps) if (!runnable.includes(step)) console.log(`    not run: ${step.script}`);
  return flaws.flat();
}

export async function tryCommands(findings: Finding[], faulty: string): Promise<void> {
  built ??= run(process.execPath, ['scripts/bundle.mjs', 'cli']);
  await built;
  const flaws: string[] = [];
  for (const finding of findings) flaws.push(...(await tryFinding(finding, faulty)));
  if (flaws.length > 0) throw new Error(`commands that do not run as pasted:\n${flaws.join('\n')}`);
}
