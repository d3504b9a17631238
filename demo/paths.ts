// Asks why a pod cannot reach a Service, and prints the answer as the command does.
import { reachText } from '../cli/reach/text.ts';
import { painter } from '../cli/terminal/terminal.ts';
import type { ReachBody } from '../core/reach/request.ts';
import { reach, sweep, waitFor } from './api.ts';
import type { Conditions } from './cluster/conditions.ts';
import { INVENTORY } from './cluster/inventory.ts';
import type { StagedCluster } from './cluster/staged-cluster.ts';
import { printRow } from './print.ts';
import { isClean } from './verdict.ts';

interface Ticket {
  story: string;
  change: Partial<Conditions>;
  question: ReachBody & { namespace: string };
  code: string;
}

const UNREADY = INVENTORY.services.map((service) =>
  service.name === 'shop'
    ? { ...service, readyEndpoints: 0, endpoints: service.endpoints.map((each) => ({ ...each, ready: false })) }
    : service,
);

export const TICKETS: Record<string, Ticket> = {
  'wrong-namespace': {
    story: 'A pod in the namespace billing calls the Service shop by its short name.',
    change: {},
    question: { target: 'shop:80', namespace: 'billing' },
    code: 'service-not-found',
  },
  'pods-not-ready': {
    story: 'Both pods of the Service shop fail their readiness probe.',
    change: { inventory: { ...INVENTORY, services: UNREADY } },
    question: { target: 'http://shop/cart', namespace: 'default' },
    code: 'service-no-endpoints',
  },
};

/** Says whether the finding was the expected one. */
export async function showTicket(cluster: StagedCluster, { story, change, question, code }: Ticket): Promise<boolean> {
  printRow('Staged', story);
  await cluster.stage(change);
  printRow('Asked', `whydns reach ${question.target} -n ${question.namespace}`);
  const answer = await reach(cluster.url, question);
  console.log(`\n${reachText(answer, painter()).replace(/^(?=.)/gm, '  ')}`);
  const found = answer.findings.filter(({ severity }) => severity !== 'info').map((finding) => finding.code);
  if (found.join() !== code) printRow('WRONG', `Expected: ${code}`);
  await cluster.heal();
  await waitFor(() => sweep(cluster.url), isClean);
  return found.join() === code;
}
