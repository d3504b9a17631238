// The inventory against the lab's real API server: `--nodes=5000`. Needs what the lab needs.
// `--keep` leaves the filled lab up, and `--reuse` measures one that was kept. `--fill-only` measures nothing.
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { NAMESPACE } from './inventory/objects.ts';
import { bundle } from './programs.ts';

const FOLDER = process.env.LAB ?? '/var/tmp/k8s-lab-inventory';
const beside = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

function lab(...args: string[]): string {
  const env = { ...process.env, LAB: FOLDER };
  return execFileSync(beside('../lab/lab'), args, { env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
}

/** Leaves only etcd and the API server, as all else would work on the made-up objects. */
function startBareLab(): void {
  lab('up', '1');
  lab('kubectl', '-n', 'kube-system', 'delete', 'deployment', 'coredns', '--cascade=foreground');
  const stop = 'for name; do kill "$(cat "/run/$name.pid")"; done';
  lab('on', 'cp', 'sh', '-c', stop, 'sh', 'controller-manager', 'scheduler');
  lab('on', 'node1', 'sh', '-c', stop, 'sh', 'kubelet', 'kube-proxy');
  const account = `--serviceaccount=${NAMESPACE}:default`;
  lab('kubectl', 'create', 'clusterrolebinding', 'bench', '--clusterrole=cluster-admin', account);
}

export async function run(args: string[]): Promise<void> {
  const { values } = parseArgs({ args, strict: false });
  const nodes = String(values.nodes ?? 5000);
  const inLab = (...words: string[]): string => lab('on', 'cp', process.execPath, ...words, FOLDER, nodes);
  const programs = `${bundle('bench')}/bench`;
  try {
    if (!values.reuse) startBareLab();
    if (!values.reuse) inLab(`${programs}/writer.mjs`, 'fill');
    if (values['fill-only']) return;
    writeFileSync(`${FOLDER}/bench.token`, lab('kubectl', '-n', NAMESPACE, 'create', 'token', 'default').trim());
    console.log(inLab('--expose-gc', `${programs}/measure.mjs`));
  } finally {
    if (!values.keep && !values['fill-only']) lab('down');
  }
}
