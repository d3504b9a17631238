import type { Report } from '../report.ts';
import type { Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { awaitHealthy, watch } from '../watch.ts';
import { FAULTY } from './common.ts';

type Loaded = Report & { dnsReplicas?: { node?: string; queriesPerSecond?: number; share?: number }[] };

async function judgeBusy({ act, roles, outcome }: Trial): Promise<void> {
  const showsLoad = ({ dnsReplicas: [busiest] = [] }: Loaded): string[] => {
    const { node, queriesPerSecond = 0, share = 0 } = busiest ?? {};
    const fits = node === roles.faulty && Math.abs(queriesPerSecond - 950) < 200 && share > 0.9;
    return fits ? [] : [`the busiest replica is ${JSON.stringify(busiest)}`];
  };
  try {
    await act('stage');
    outcome.verdictSeconds = (await watch([]).until('load', 40, showsLoad)).seconds;
    await watch([]).hold(10, () => []);
  } finally {
    await act('heal');
  }
  outcome.clearSeconds = await awaitHealthy(60);
}

const atReplica = (name: string, more: Partial<Scenario>): Scenario => ({
  name,
  fault: name,
  faultyNode: 'with-dns',
  expect: [{ code: 'dns-overloaded', nodes: FAULTY }],
  ...more,
});

export const DNS_LOAD: Scenario[] = [
  atReplica('dns-busy', { expect: [], judge: judgeBusy }),
  atReplica('dns-rejects-under-load', {}),
  atReplica('dns-drops-under-load', { limitSeconds: 60 }),
  atReplica('upstream-silent-fills-limit', { expect: [{ code: 'dns-upstream-timeout' }], holdSeconds: 10 }),
  // The lab's Corefile has no lameduck.
  { name: 'dns-fragile', expect: [{ code: 'dns-fragile', severity: 'info' }] },
];
