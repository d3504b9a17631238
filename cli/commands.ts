// The flags and help of the commands that show a cluster's report. Each loads its code only when it runs.
import type { Command } from 'commander';
import { addClusterOptions, parseNamespace, parseTimeout } from './kube/options.ts';
import { outputOption, repeatable } from './terminal/output.ts';

const CHANNELS = `It tries the API server's proxy, then a port-forward. If both fail it prints the
last report stored in the cluster, and says how old that is.`;

function addFocusOptions(command: Command): Command {
  const namespaces = (value: string, earlier?: string[]): string[] => repeatable(parseNamespace(value), earlier);
  return command
    .option('--node <name>', "a node's paths, lookups, name and kubelet (repeatable)", repeatable)
    .option('--name <name>', 'NAME.NAMESPACE, a host, HOST:PORT or a URL (repeatable)', repeatable)
    .option('-n, --namespace <name>', 'every Service and ingress host in it (repeatable)', namespaces)
    .option('--complete', 'reach every name, which takes minutes in a large cluster')
    .option('--timeout <time>', 'stop --complete after this long, such as 5m', parseTimeout);
}

export function registerStatus(program: Command): void {
  addClusterOptions(program.command('status').addOption(outputOption()))
    .description('show what is wrong now, where, and what to do')
    .addHelpText(
      'after',
      `
${CHANNELS}

Examples:
  whydns status
  whydns status --context prod --output json | jq -r '.findings[].fix'

Exit codes: 0 healthy, 1 degraded, 2 could not tell, or the report is stale.`,
    )
    .action(async (options) => {
      process.exitCode = await (await import('./report/status.ts')).status(options);
    });
}

export function registerSweep(program: Command): void {
  addClusterOptions(addFocusOptions(program.command('sweep')).addOption(outputOption()))
    .description('probe now, with no grace period; takes up to 15 s without --complete')
    .addHelpText(
      'after',
      `
Paths between nodes, cluster DNS and its upstream are always swept.
${CHANNELS}

Examples:
  whydns sweep                  everything, as after a fix
  whydns sweep --complete       every host and node name; Ctrl-C gives what it has
  whydns sweep --node node2
  whydns sweep --name web.shop --name shop.example.com
  whydns sweep --namespace shop

Exit codes: 0 healthy; 1 the cluster is degraded, or something that you asked
about fails; 2 could not tell about one of them, or the report is stale.`,
    )
    .action(async (options) => {
      process.exitCode = await (await import('./report/sweep.ts')).sweep(options);
    });
}

export function registerBundle(program: Command): void {
  const command = program
    .command('bundle')
    .description('save the inventory, the evidence, the report and the history to one file')
    .argument('[file]', 'compressed if it ends in .gz; - for stdout (default: whydns-TIME.json.gz)')
    .option('--finding <id>', 'save the evidence from when this finding opened; see "whydns history"')
    .option('--sweep', 'sweep now and save that evidence; the next four imply it');
  addClusterOptions(addFocusOptions(command).option('--force', 'replace an existing file').addOption(outputOption()))
    .addHelpText(
      'after',
      `
The file holds no credentials. It does hold names and addresses of nodes,
Services and hosts. Where the evidence is over 256 MiB, what matters least is
left out, and the command says what.

Examples:
  whydns bundle
  whydns bundle incident.json.gz --sweep --namespace shop
  whydns bundle --finding overlay-broken   an incident that is over

Exit codes: 0 saved, whatever the findings; 2 not saved.`,
    )
    .action(async (file, options) => (await import('./bundle/save.ts')).saveBundle(file, options));
}

export function registerDiagnose(program: Command): void {
  program
    .command('diagnose')
    .description('diagnose a saved bundle, offline')
    .argument('<file>', 'from "whydns bundle"; - for stdin')
    .addOption(outputOption())
    .addHelpText(
      'after',
      `
Example:
  whydns diagnose incident.json.gz

Exit codes: as status or sweep gave at the time; 2 for a file that cannot be read.`,
    )
    .action(async (file, options) => {
      process.exitCode = await (await import('./bundle/diagnose.ts')).diagnoseFile(file, options);
    });
}
