import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

export const CHART: string = fileURLToPath(new URL('chart', import.meta.url));
/** Where test/tools/install-helm.sh puts its programs. */
export const TOOLS: string = `${process.env.HELM_TOOLS || '/var/tmp/whydns-helm'}/bin`;

/** The chart's objects, with no trace of which template or which version of Helm made them. */
export function render(values: object = {}, templates: string[] = []): string {
  const helm = existsSync(`${TOOLS}/helm`) ? `${TOOLS}/helm` : 'helm';
  const only = templates.flatMap((name) => ['--show-only', `templates/${name}.yaml`]);
  try {
    return execFileSync(helm, ['template', 'whydns', CHART, '--values', '-', ...only], {
      input: JSON.stringify(values),
      encoding: 'utf8',
      stdio: 'pipe',
    })
      .split(/^---\n/m)
      .map((document) => document.replace(/^# Source: .*\n/, '').trim())
      .filter(Boolean)
      .map((document) => `${document}\n`)
      .join('---\n');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    throw new Error('helm is not installed: put it on the PATH, or run test/tools/install-helm.sh');
  }
}
