// The flags that say for whom a name is looked up or a path is tried.
import { type Command, Option } from 'commander';
import { CliError } from '../terminal/exit.ts';
import { parseNamespace } from './options.ts';
import { type PodName, parsePodName } from './pod.ts';

export interface CallerOptions {
  pod?: PodName;
  namespace?: string;
  node?: string;
}

export function addCallerOptions(command: Command): Command {
  return command
    .option('--pod <namespace/pod>', "use this pod's node, settings and policies", parsePodName)
    .option('-n, --namespace <name>', 'of the pod (default: "default")', parseNamespace)
    .addOption(new Option('--node <name>', 'ask from this node (default: any that reports)').conflicts('pod'));
}

export function callerOf(options: CallerOptions): { namespace: string; pod?: Required<PodName> } {
  const namespace = options.pod?.namespace ?? options.namespace ?? 'default';
  if (options.namespace && options.namespace !== namespace)
    throw new CliError(`--pod names the namespace ${namespace}, and --namespace ${options.namespace}. Give one.`);
  return { namespace, pod: options.pod && { namespace, name: options.pod.name } };
}
