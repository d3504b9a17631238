// Keeps the staged cluster running, so that its page can be looked at.
import { createInterface } from 'node:readline';
import { readReport, waitFor } from './api.ts';
import { startStagedCluster } from './cluster/staged-cluster.ts';
import { TICKETS } from './paths.ts';
import { printRow } from './print.ts';
import { STAGEABLE } from './stageable.ts';
import { isClean } from './verdict.ts';

const SCENES = [
  'overlay-cut',
  'redirect-away',
  'upstream-silent',
  'record-missing',
  'search-domain-wildcard',
  'replica-down',
];

/** Runs until interrupted, even when the input ends. */
export async function serve(names: string[] = SCENES): Promise<void> {
  const cluster = await startStagedCluster();
  console.log(`whydns demo: the page of a staged three-node cluster is at ${cluster.url}/`);
  console.log('Enter heals the fault, and Enter again stages the next. Ctrl-C stops.\n');
  await waitFor(() => readReport(cluster.url), isClean);

  const presses = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  for (;;) {
    for (const scene of names.flatMap((name) => STAGEABLE.get(name) ?? TICKETS[name] ?? [])) {
      await cluster.stage(scene.change);
      printRow('Staged', scene.story);
      if ('question' in scene)
        printRow(
          'Try',
          `Under Reach, ask for ${scene.question.target} from the namespace ${scene.question.namespace}.`,
        );
      if ((await presses.next()).done) return;
      await cluster.heal();
      printRow('Healed', 'Its finding moves to the history once probes succeed again.');
      if ((await presses.next()).done) return;
    }
  }
}
