import { Command } from 'commander';
import { VERSION } from '../proto/version.ts';
import { registerCheck } from './check/command.ts';
import { commandFirst, splitShortFlags } from './command-first.ts';
import { registerBundle, registerDiagnose, registerStatus, registerSweep } from './commands.ts';
import { registerExplain } from './explain/command.ts';
import { registerHistory } from './history/command.ts';
import { registerPreflight } from './preflight/command.ts';
import { registerReach } from './reach/command.ts';
import { registerRunbook } from './runbook/command.ts';
import { fail } from './terminal/failure.ts';

const HELP = `
Examples:
  whydns status                        what is wrong, where, and what to do
  whydns sweep --namespace shop        probe that namespace's names now
  whydns reach db:5432 -n shop         why a pod there cannot reach it, hop by hop
  whydns explain db --pod shop/web-0   why this lookup is slow or fails in that pod
  whydns check www.example.com --acme  from this machine, with no cluster
  whydns history --since 2h            past findings, blips and changes
  whydns preflight                     vet a cluster that has no whydns installed
  whydns runbook overlay-broken        how to confirm and fix that cause
  whydns bundle                        save the evidence before you fix anything

Exit codes: 0 healthy, 1 something is wrong, 2 could not tell.
Also runs as "kubectl whydns".`;

/** Leaves its verdict in process.exitCode. */
export async function run(args: string[]): Promise<void> {
  // Subcommands inherit these settings. Each sets process.exitCode, or throws a CliError.
  const program = new Command('whydns')
    .description('Names the root cause when DNS or connectivity breaks in a Kubernetes cluster.')
    .version(VERSION)
    .exitOverride()
    .showHelpAfterError('Add --help for usage and examples.')
    .addHelpText('after', HELP);
  for (const register of [
    registerStatus,
    registerSweep,
    registerReach,
    registerExplain,
    registerCheck,
    registerHistory,
    registerPreflight,
    registerBundle,
    registerDiagnose,
    registerRunbook,
  ]) {
    register(program);
  }

  await program
    .parseAsync(commandFirst(splitShortFlags(args), program), { from: 'user' })
    .catch((error) => fail(error, args));
}
