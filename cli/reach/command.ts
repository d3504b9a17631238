import { type Command, Option } from 'commander';
import { lookupNameOf, type Target } from '../../core/basics/target.ts';
import { judge } from '../../core/reach/judge.ts';
import type { Reach } from '../../core/reach/model/result.ts';
import { withPort } from '../../core/reach/model/words.ts';
import type { ReachBody } from '../../core/reach/request.ts';
import { connectToAggregator } from '../connect/connection.ts';
import { insideOption, requirePodForInside } from '../inside/option.ts';
import { connectToKube } from '../kube/api.ts';
import { addCallerOptions, type CallerOptions, callerOf } from '../kube/caller.ts';
import { addClusterOptions, type ClusterOptions } from '../kube/options.ts';
import { readPod } from '../kube/pod.ts';
import { EXIT } from '../terminal/exit.ts';
import { type OutputOptions, outputOption, printJson } from '../terminal/output.ts';
import { targetOf } from '../terminal/target.ts';
import { painter, withProgress } from '../terminal/terminal.ts';
import { readFacts } from './facts.ts';
import { reachInside } from './inside.ts';
import { reachText } from './text.ts';

interface ReachOptions extends ClusterOptions, OutputOptions, CallerOptions {
  udp?: boolean;
  inside?: boolean;
}

const HELP = `
Examples:
  whydns reach orders:8080 --pod shop/checkout-0    by that pod's settings and policies
  whydns reach https://api.example.com/v1 -n shop   for an ordinary pod there
  whydns reach 10.0.4.7:8125 --udp --node n2

Exit codes: 0 it was reached; 1 it is broken; 2 could not tell, or a bad target,
pod or port.`;

/** A connection string's user and password stay on this machine. */
function withoutCredentials(target: Target): string {
  const { scheme, path, port } = target;
  const place = withPort(lookupNameOf(target), port);
  return path === undefined ? place : `${scheme}://${place}${path}`;
}

async function run(typed: string, options: ReachOptions): Promise<void> {
  const target = targetOf(typed);
  const { namespace, pod } = callerOf(options);
  requirePodForInside(options);
  const kube = await connectToKube(options);

  const reach = await withProgress('Reaching the aggregator', async (update) => {
    const read = pod && (await readPod(kube, pod));
    const settings = read?.settings ?? { namespace, node: options.node };
    const aggregator = await connectToAggregator(kube);
    const ask = (body: ReachBody): Promise<Reach> => aggregator.json<Reach>({ path: '/api/v1/reach', body });
    update(`Trying ${withPort(target.host, target.port)}`);
    const { measurement } = await ask({ ...settings, target: withoutCredentials(target), udp: options.udp });
    update('Reading pods and policies');
    const known = await readFacts({ kube, ask, pod: read?.pod }, measurement);
    const predicted = judge(known.measurement, known.facts);
    if (!options.inside || !pod) return predicted;
    update('Measuring inside the pod');
    return reachInside(kube, pod, predicted, known.facts);
  });

  if (options.output === 'json') printJson(reach);
  else process.stdout.write(reachText(reach, painter()));
  process.exitCode = EXIT[reach.status];
}

export function registerReach(program: Command): void {
  const command = program
    .command('reach')
    .description('show, hop by hop, why a pod cannot reach a Service, name or URL')
    .argument('<target>', 'HOST:PORT, a URL, an address with a port, or a Service with one port');
  addCallerOptions(command)
    .addOption(new Option('--udp', 'use UDP in place of TCP'))
    .addOption(insideOption())
    .addOption(outputOption());
  addClusterOptions(command).addHelpText('after', HELP).action(run);
}
