import { type Command, InvalidArgumentError, Option } from 'commander';
import { addClusterOptions, parseNamespace, parseTimeout } from '../kube/options.ts';
import type { SecretName } from './options.ts';

const MAX_PEERS = 10;
const DEFAULT_TIMEOUT_MS = 120_000;

/** An unset shell variable must not widen the run to every node. */
function parseSelector(text: string): string {
  if (text.trim()) return text.trim();
  throw new InvalidArgumentError('Give a label selector such as pool=blue.');
}

function parseImage(text: string): string {
  if (/^\w[\w.:/@[\]-]*$/.test(text.trim()) && !text.includes('://')) return text.trim();
  throw new InvalidArgumentError('Give an image such as registry.example.com/whydns-agent:1.0, with no https://.');
}

function parsePeers(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PEERS) return Number(text);
  throw new InvalidArgumentError(`Give a number from 0 to ${MAX_PEERS}.`);
}

function parseSecret(text: string, earlier: SecretName[] = []): SecretName[] {
  const [, namespace, name] = /^([^/]+)\/([a-z0-9][a-z0-9.-]*)$/.exec(text.trim()) ?? [];
  if (!namespace || !name) throw new InvalidArgumentError('Give NAMESPACE/NAME of a Secret that exists.');
  return [...earlier, { namespace: parseNamespace(namespace), name }];
}

export function registerPreflight(program: Command): void {
  const command = program
    .command('preflight')
    .description('install for a moment, sweep, and remove it all again')
    .option('-l, --node-selector <selector>', 'test only these nodes, such as pool=blue', parseSelector)
    .option('--peers <count>', 'also use this many nodes outside the selector', parsePeers)
    .option('--agent-image <image>', "in place of the manifest's", parseImage)
    .option('--aggregator-image <image>', "in place of the manifest's", parseImage)
    .option('--pull-secret <namespace/name>', 'a pull Secret to copy and use (repeatable)', parseSecret)
    .option('--no-host-agents', 'for a cluster that forbids the host network')
    .addOption(
      new Option('--timeout <time>', 'how long the pods may take to start')
        .argParser(parseTimeout)
        .default(DEFAULT_TIMEOUT_MS, '2m'),
    )
    .option('--keep', 'leave it installed, to look into a failure')
    .addOption(
      new Option('-o, --output <format>', 'how to print the result').choices(['text', 'json', 'junit']).default('text'),
    );
  addClusterOptions(command, { installed: false })
    .addHelpText(
      'after',
      `
It uses a namespace of its own, and works beside an installed whydns.

Examples:
  whydns preflight
  whydns preflight --node-selector pool=blue --peers 2
  whydns preflight --output junit > preflight.xml

Exit codes: 0 healthy; 1 degraded; 2 could not tell, was interrupted, or could
not remove everything from a healthy cluster.`,
    )
    .action(async (options) => {
      process.exitCode = await (await import('./preflight.ts')).preflight(options);
    });
}
