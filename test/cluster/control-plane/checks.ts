// What the judges of control-plane faults read and wait for.
import { readEvidence } from '../api.ts';
import { sleep, stopwatch } from '../clock.ts';
import { messageOf } from '../failure.ts';
import { kubectl } from '../lab.ts';
import { describe, differences, type Finding, isAboveInfo, type Report, relevantFindings } from '../report.ts';
import type { Trial } from '../trial.ts';
import { notHealthy, watch } from '../watch.ts';

export const OPEN_LIMIT_SECONDS = 30;
export const CLEAR_LIMIT_SECONDS = 60;
/** A denied request is tried again within 30 s. */
export const RECOVERY_LIMIT_SECONDS = 45;
export const NODES_READY_LIMIT_SECONDS = 120;
const NODE_GRACE_SECONDS = 50;

/** True, and no false alarm, while Kubernetes calls the replicas' nodes NotReady: it takes them out of the Service. */
export const REPLICAS_WITHDRAWN = { code: 'dns-no-endpoints' };

export interface DatedFinding extends Finding {
  id: string;
  since: string;
  confirmedAt: string;
}

export const openFindings = (report: Report) => report.findings.filter(isAboveInfo) as DatedFinding[];

export function isMarkedStale(report: Report): boolean {
  return report.notChecked.some(({ check }) => check === 'changes to the cluster');
}

/** How a report falls short of holding these findings with the same start. */
export function lostStarts(report: Report, findings: DatedFinding[]): string[] {
  return findings
    .filter(({ id, since }) => !openFindings(report).some((now) => now.id === id && now.since === since))
    .map(({ id, since }) => `no ${id} since ${since}`);
}

/** As `eventually`, but a check that throws has only not held yet, since there may be no aggregator to ask. */
export async function retryUntil(what: string, limitSeconds: number, holds: () => Promise<boolean>): Promise<void> {
  for (const elapsed = stopwatch(); ; await sleep(0.5)) {
    const result = await holds().catch(messageOf);
    if (result === true) return;
    if (elapsed() > limitSeconds) throw new Error(`no ${what} within ${limitSeconds} s${result ? `: ${result}` : ''}`);
  }
}

export async function readConfigMap(name: string): Promise<Record<string, string>> {
  return JSON.parse(await kubectl('-n', 'whydns', 'get', 'configmap', name, '-o', 'jsonpath={.data}'));
}

export function awaitStored(findings: DatedFinding[]): Promise<void> {
  return retryUntil('stored copy of the findings', RECOVERY_LIMIT_SECONDS, async () => {
    const stored = JSON.parse((await readConfigMap('whydns-report'))['report.json'] ?? '');
    return lostStarts(stored, findings).length === 0;
  });
}

/** The reasons of the warnings that whydns has given since then. */
export async function warningsSince(startMs: number): Promise<string[]> {
  const selector = 'reportingComponent=whydns,type=Warning';
  const { items }: { items: { reason: string; eventTime: string }[] } = JSON.parse(
    await kubectl('get', 'events', '-A', '--field-selector', selector, '-o', 'json'),
  );
  return items.filter(({ eventTime }) => Date.parse(eventTime) >= startMs).map(({ reason }) => reason);
}

/**
 * After the API server's absence, the node controller's watch of Leases backs off. It may so call running nodes
 * NotReady, at any time within its grace period.
 */
export function awaitSteadyNodes(): Promise<void> {
  const path = 'jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}';
  let steady = stopwatch();
  return retryUntil('steadily Ready nodes', NODES_READY_LIMIT_SECONDS + NODE_GRACE_SECONDS, async () => {
    const states = (await kubectl('get', 'nodes', '-o', path)).trim().split(' ');
    if (states.some((state) => state !== 'True')) steady = stopwatch();
    return steady() > NODE_GRACE_SECONDS;
  });
}

/** An inventory that is no longer marked stale must also be live. */
export async function checkFollowsChanges(node: string): Promise<void> {
  const mark = String(Date.now());
  await kubectl('label', 'node', node, `lab-mark=${mark}`, '--overwrite');
  try {
    await retryUntil('new label in the inventory', RECOVERY_LIMIT_SECONDS, async () => {
      const { inventory } = (await readEvidence()) as { inventory: { nodes: { labels: Record<string, string> }[] } };
      return inventory.nodes.some(({ labels }) => labels['lab-mark'] === mark);
    });
  } finally {
    await kubectl('label', 'node', node, 'lab-mark-');
  }
}

export async function awaitVerdict({ outcome }: Trial, limitSeconds = OPEN_LIMIT_SECONDS): Promise<DatedFinding[]> {
  const { expected } = outcome;
  const { report, seconds } = await watch(expected).until('verdict', limitSeconds, (it) => differences(it, expected));
  outcome.found = relevantFindings(report, expected).map(describe);
  outcome.verdictSeconds = seconds;
  return openFindings(report);
}

export async function healAndClear({ outcome, act }: Trial): Promise<void> {
  const watching = watch(outcome.expected);
  await watching.during(act('heal'));
  const cleared = await watching.until('clearing', CLEAR_LIMIT_SECONDS, (it) => notHealthy(it, outcome.expected));
  outcome.clearSeconds = cleared.seconds;
}
