// Stages faults one after another, and prints what the aggregator's API makes of each.
import type { Report } from '../core/report/report.ts';
import { readReport, sweep, sweepForVerdict, waitFor } from './api.ts';
import { SPEED_UP } from './cluster/pace.ts';
import { type StagedCluster, startStagedCluster } from './cluster/staged-cluster.ts';
import type { Fault } from './faults.ts';
import { HOST_FAULTS } from './host-faults.ts';
import { showTicket, TICKETS } from './paths.ts';
import { printFinding, printRow } from './print.ts';
import { STAGEABLE } from './stageable.ts';
import { aboveInfo, findsExactly, isClean, verdictOf } from './verdict.ts';

const SHOWN = [
  'overlay-cut',
  'upstream-silent',
  'search-domain-wildcard',
  'node-name-missing',
  'replica-down',
  'domain-unregistered',
  'record-missing',
  'denial-cached',
  'empty-secret-deadlock',
  'redirect-away',
  'redirect-loop',
  'certificate-not-reloaded',
  ...Object.keys(TICKETS),
];

const secondsSince = (startMs: number): string => `${((performance.now() - startMs) / 1000).toFixed(1)} s`;
const describe = ({ status, agents }: Report): string =>
  `${status}, ${agents.reporting} of ${agents.expected} agents reporting`;

/** Says whether the verdict was the expected one. */
async function show(cluster: StagedCluster, { story, change, expected }: Fault): Promise<boolean> {
  printRow('Staged', story);
  const stagedAtMs = performance.now();
  await cluster.stage(change);
  const report = await sweepForVerdict(cluster.url);
  for (const finding of aboveInfo(report)) printFinding(finding, secondsSince(stagedAtMs));
  const right = findsExactly(report, expected);
  if (!right) printRow('WRONG', `The sweep said ${describe(report)}. Expected: ${verdictOf(expected).join('; ')}`);

  await cluster.heal();
  printRow('Healed', describe(await waitFor(() => sweep(cluster.url), isClean)));
  return right;
}

export async function tour(names: string[] = SHOWN): Promise<void> {
  const startedAtMs = performance.now();
  console.log('whydns demo: the real aggregator and six real agents, around a staged three-node cluster on 127.0.0.1.');
  console.log(
    `Each verdict is the reply to POST /api/v1/sweeps or /reach. Timers run ${SPEED_UP} times as fast as by default.\n`,
  );

  let cluster = await startStagedCluster();
  try {
    printRow('Started', describe(await waitFor(() => readReport(cluster.url), isClean)));
    const total = names.length;
    let rightCount = 0;
    for (const [index, name] of names.entries()) {
      console.log(`\n[${index + 1}/${total}] ${name}`);
      const [fault, ticket] = [STAGEABLE.get(name), TICKETS[name]];
      if (fault ? await show(cluster, fault) : ticket && (await showTicket(cluster, ticket))) rightCount++;
      if (ticket || name in HOST_FAULTS || index === total - 1) continue;
      // Short outages of the same paths, seconds apart, would rightly look like one fault that comes and goes.
      await cluster.stop();
      cluster = await startStagedCluster();
      await waitFor(() => readReport(cluster.url), isClean);
    }
    console.log(`\n${rightCount} of ${total} faults named correctly, in ${secondsSince(startedAtMs)}.`);
    if (rightCount < total) process.exitCode = 1;
  } finally {
    await cluster.stop();
  }
}
