import { type Command, InvalidArgumentError } from 'commander';
import { readDuration } from '../../core/basics/duration.ts';
import { repeatable } from '../terminal/output.ts';

export interface ClusterOptions {
  kubeconfig?: string;
  context?: string;
  cluster?: string;
  user?: string;
  server?: string;
  token?: string;
  as?: string;
  asGroup?: string[];
  certificateAuthority?: string;
  insecureSkipTlsVerify?: boolean;
  /** In milliseconds. Left out, each request has a deadline that suits it. */
  requestTimeout?: number;
  whydnsNamespace: string;
}

const MAX_TIMEOUT_MS = 3_600_000;

export function parseTimeout(text: string): number {
  const ms = Math.ceil(readDuration(/^[\d.]+$/.test(text) ? `${text}s` : text) ?? Number.NaN);
  if (!(ms <= MAX_TIMEOUT_MS)) throw new InvalidArgumentError('Give a time such as 10s or 1m30s, up to 1h.');
  // As with kubectl, zero asks for patience.
  return ms || MAX_TIMEOUT_MS;
}

export function parseNamespace(text: string): string {
  if (/^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(text)) return text;
  throw new InvalidArgumentError('A namespace has up to 63 lower-case letters, digits and hyphens.');
}

/** Adds kubectl's connection flags. Call it after the command's own options, so that help lists those first. */
export function addClusterOptions(command: Command, { installed = true } = {}): Command {
  command.optionsGroup('Cluster options:');
  if (installed) command.option('--whydns-namespace <name>', 'where whydns is installed', parseNamespace, 'whydns');
  return command
    .option('--kubeconfig <file>', 'instead of $KUBECONFIG or ~/.kube/config')
    .option('--context <name>', 'the kubeconfig context to use')
    .option('--cluster <name>', 'the kubeconfig cluster to use')
    .option('--user <name>', 'the kubeconfig user to use')
    .option('-s, --server <url>', "the API server's address")
    .option('--token <token>', 'a bearer token for the API server')
    .option('--as <user>', 'a user to impersonate')
    .option('--as-group <group>', 'a group to impersonate (repeatable)', repeatable)
    .option('--certificate-authority <file>', "the CA of the API server's certificate")
    .option('--insecure-skip-tls-verify', "do not check the API server's certificate")
    .option('--request-timeout <time>', 'how long to wait for each request, such as 10s', parseTimeout);
}
