// Keeps the staged cluster running, so that its page can be looked at.
import { createInterface } from 'node:readline';
import { readReport, waitFor } from './api.ts';
import { startStagedCluster } from './cluster/staged-cluster.ts';
import { FAULTS, type Fault } from './faults.ts';
import { HOST_FAULTS } from './host-faults.ts';
import { printRow } from './print.ts';
import { isClean } from './verdict.ts';

const SCENES: Fault[] = [
  FAULTS['overlay-cut'],
  HOST_FAULTS['redirect-away'],
  FAULTS['upstream-silent'],
  HOST_FAULTS['record-missing'],
  FAULTS['search-domain-wildcard'],
  FAULTS['replica-down'],
];

/** Runs until interrupted, even when the input ends. */
export async function serve(): Promise<void> {
  const cluster = await startStagedCluster();
  console.log(`whydns demo: the page of a staged three-node cluster is at ${cluster.url}/`);
  console.log('Enter heals the fault, and Enter again stages the next. Ctrl-C stops.\n');
  await waitFor(() => readReport(cluster.url), isClean);

  const presses = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
  for (;;) {
    for (const { story, change } of SCENES) {
      await cluster.stage(change);
      printRow('Staged', story);
      if ((await presses.next()).done) return;
      await cluster.heal();
      printRow('Healed', 'Its finding moves to "Recently ended" once probes succeed again.');
      if ((await presses.next()).done) return;
    }
  }
}
