import { type Command, Option } from 'commander';
import type { Explanation } from '../../core/explain/explanation.ts';
import { connectToAggregator } from '../connect/connection.ts';
import { insideOption, requirePodForInside } from '../inside/option.ts';
import { connectToKube } from '../kube/api.ts';
import { addClusterOptions, type ClusterOptions, parseNamespace } from '../kube/options.ts';
import { type PodName, parsePodName, readPod } from '../kube/pod.ts';
import { refineServiceFindings } from '../services/refine.ts';
import { CliError, EXIT } from '../terminal/exit.ts';
import { type OutputOptions, outputOption, printJson } from '../terminal/output.ts';
import { painter, withProgress } from '../terminal/terminal.ts';
import { explainInside } from './inside.ts';
import { nameIn } from './name.ts';
import { checkPolicies } from './policy/check.ts';
import { explanationText } from './text.ts';

interface ExplainOptions extends ClusterOptions, OutputOptions {
  pod?: PodName;
  namespace?: string;
  node?: string;
  inside?: boolean;
}

const HELP = `
Examples:
  whydns explain db --pod shop/web-0           with that pod's settings and policies
  whydns explain https://api.example.com/v1    for an ordinary pod in "default"
  whydns explain api.example.com. --node n2    a final dot skips the search list

Exit codes: 0 glibc, musl and Go all resolve it rightly; 1 one does not, or a
finding above info bears on it; 2 could not tell.`;

async function run(typed: string, options: ExplainOptions): Promise<void> {
  const name = nameIn(typed);
  requirePodForInside(options);
  const namespace = options.pod?.namespace ?? options.namespace ?? 'default';
  if (options.namespace && options.namespace !== namespace)
    throw new CliError(`--pod names the namespace ${namespace}, and --namespace ${options.namespace}. Give one.`);
  const pod = options.pod && { namespace, name: options.pod.name };
  const kube = await connectToKube(options);

  const explanation = await withProgress('Reaching the aggregator', async (update) => {
    const read = pod && (await readPod(kube, pod));
    const settings = read?.settings ?? { namespace, node: options.node };
    const aggregator = await connectToAggregator(kube);
    update(`Looking up ${name}`);
    const answer = await aggregator.json<Explanation>({ path: '/api/v1/explain', body: { name, ...settings } });
    const measured = { ...answer, findings: await refineServiceFindings(kube, answer.findings) };
    if (!read) return measured;
    update('Reading NetworkPolicies');
    const predicted = await checkPolicies(kube, read.pod, measured);
    if (!options.inside) return predicted;
    update('Measuring inside the pod');
    return explainInside(kube, pod, predicted);
  });

  if (options.output === 'json') printJson(explanation);
  else process.stdout.write(explanationText(explanation, pod && `${namespace}/${pod.name}`, painter()));
  process.exitCode = EXIT[explanation.status] ?? EXIT.unknown;
}

export function registerExplain(program: Command): void {
  const command = program
    .command('explain')
    .description("show a pod's lookup of a name, query by query, under glibc, musl and Go")
    .argument('<name>', 'as the program has it: a name, HOST:PORT or a URL')
    .option('--pod <namespace/pod>', "use this pod's node and resolver settings", parsePodName)
    .option('-n, --namespace <name>', 'of the pod (default: "default")', parseNamespace)
    .addOption(new Option('--node <name>', 'ask from this node (default: any that reports)').conflicts('pod'))
    .addOption(insideOption())
    .addOption(outputOption());
  addClusterOptions(command).addHelpText('after', HELP).action(run);
}
