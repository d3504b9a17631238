import { networkInterfaces } from 'node:os';
import type { Command } from 'commander';
import { createDialer } from '../../agent/basics/dialer.ts';
import { distinct } from '../../core/basics/collections.ts';
import { addressType } from '../../core/basics/names.ts';
import { count } from '../../core/basics/words.ts';
import type { HostProbe } from '../../core/probes/probe.ts';
import { CliError } from '../terminal/exit.ts';
import { type OutputOptions, outputOption, printReport, repeatable } from '../terminal/output.ts';
import { painter, withProgress } from '../terminal/terminal.ts';
import { check } from './check.ts';
import {
  type AskedName,
  distinctNames,
  MAX_LIST_BYTES,
  MAX_NAMES,
  namesFromArguments,
  namesFromList,
} from './names.ts';
import { labelOf, readBounded } from './read-file.ts';
import { MAX_RESOLV_CONF_BYTES } from './resolv-conf.ts';
import { parseServer } from './server.ts';
import { leadOf } from './text.ts';

const SYSTEM_RESOLV_CONF = '/etc/resolv.conf';
const HELP = `
Examples:
  whydns check www.example.com --acme
  whydns check kubernetes.default web        in a debug pod, through its search list
  whydns check --file hosts.txt --server 10.96.0.10

Exit codes: 0 healthy, 1 a name or the resolver has a finding above info, 2 could not tell.`;

interface CheckOptions extends OutputOptions {
  file?: string[];
  acme?: boolean;
  web: boolean;
  resolvConf?: string;
  server?: string;
}

function ownFamilies(): HostProbe['families'] {
  const routable = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ internal, scopeid }) => !internal && !scopeid);
  return routable.length > 0 ? distinct(routable.map(({ address }) => addressType(address))) : ['A'];
}

async function readResolvConf({ resolvConf, server }: CheckOptions): Promise<string> {
  try {
    return (await readBounded(resolvConf ?? SYSTEM_RESOLV_CONF, MAX_RESOLV_CONF_BYTES)).toString('utf8');
  } catch (error) {
    if (resolvConf !== undefined) throw error;
    // Some machines have no such file, and with a server given it would add only a search list.
    if (server !== undefined) return '';
    throw new CliError((error as Error).message, 'Name a nameserver with --server, or a file with --resolv-conf.');
  }
}

async function run(texts: string[], options: CheckOptions): Promise<void> {
  const server = options.server === undefined ? undefined : parseServer(options.server);
  const files = distinct(options.file ?? []);
  if (options.resolvConf === '-' && files.includes('-')) {
    throw new CliError('Only one of --file and --resolv-conf can read standard input.');
  }
  let names: AskedName[] = namesFromArguments(texts);
  for (const path of files) {
    names = distinctNames([...names, ...namesFromList(await readBounded(path, MAX_LIST_BYTES), labelOf(path))]);
  }
  names = distinctNames(names);
  const resolvConf = await readResolvConf(options);
  const label = `Checking ${count(names.length, 'name')}`;
  const report = await withProgress(label, (update) =>
    check({
      names,
      acme: options.acme === true,
      web: options.web,
      resolvConf,
      server,
      dialer: createDialer(),
      families: ownFamilies(),
      onProgress: ({ done, planned, undecided }) =>
        update(`${label}: ${done} of ${planned} probes done${undecided > 0 ? `, confirming ${undecided}` : ''}`),
    }),
  );
  process.exitCode = printReport(report, options, leadOf(report, painter()));
}

export function registerCheck(program: Command): void {
  program
    .command('check')
    .description('diagnose names from this machine, with no cluster')
    .argument('[name...]', `names, HOST:PORT or URLs; up to ${MAX_NAMES}`)
    .option('-f, --file <list>', 'read names from a file, one a line; - for standard input', repeatable)
    .option('--acme', "also test the HTTP-01 challenge path and _acme-challenge, by a public CA's rules")
    .option('--no-web', 'do not request the front page or read the certificate')
    .option('--resolv-conf <file>', `read this in place of ${SYSTEM_RESOLV_CONF}`)
    .option('--server <address[:port]>', 'use only this nameserver; [ADDRESS]:PORT for IPv6')
    .addOption(outputOption())
    .addHelpText('after', HELP)
    .action(run);
}
