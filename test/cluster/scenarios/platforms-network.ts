// The networks of other platforms, staged on the lab. Each must be quiet, and then have its faults named in turn.
import { checkSweep } from '../check-sweep.ts';
import { AGENTS } from '../lab.ts';
import { allWell, awaitAllWell, quietly, withNewAggregator } from '../own-faults/stay-quiet.ts';
import { nameAndClear } from '../own-faults/verdict.ts';
import type { Expectation, Scenario } from '../scenario.ts';
import type { Trial } from '../trial.ts';
import { EVERY_NODE, FAULTY, SILENCE_SECONDS } from './common.ts';

/** Each key is a function of the case, and its value the finding that this must give. */
type Faults = Record<string, Expectation>;

const USUAL: Faults = {
  cut_overlay: { code: 'overlay-broken', nodes: FAULTY },
  silence_upstream: { code: 'dns-upstream-timeout' },
};

/** `events` are functions of the case that must give no finding. */
function platform(name: string, faults: Faults, events: string[] = []): Scenario {
  async function judge(trial: Trial): Promise<void> {
    const { outcome, act } = trial;
    await withNewAggregator(act('stage'));
    await awaitAllWell();
    for (const event of events) await quietly.during(act(event));
    await quietly.hold(SILENCE_SECONDS, allWell);
    await quietly.during(checkSweep('healthy sweep', [], { agents: AGENTS, evidence: true }));
    for (const [index, fault] of Object.keys(faults).entries()) {
      const step = { ...outcome, expected: outcome.expected.slice(index, index + 1) };
      await act(fault);
      await nameAndClear({ ...trial, outcome: step }, 'mend');
      outcome.found.push(...step.found);
      // The table shows the slowest step.
      for (const figure of ['verdictSeconds', 'sweepSeconds', 'clearSeconds'] as const)
        outcome[figure] = Math.max(outcome[figure] ?? 0, step[figure] ?? 0);
    }
    await act('heal');
    await awaitAllWell();
  }
  return { name, fault: name, faultyNode: 'with-dns', expect: Object.values(faults), judge };
}

export const PLATFORMS_NETWORK: Scenario[] = [
  platform('platform-eks', {
    ...USUAL,
    deafen_replica: { code: 'dns-replica-down', nodes: FAULTY },
    serve_on_80: { code: 'pod-ports-filtered', nodes: EVERY_NODE },
  }),
  platform('platform-openshift', USUAL),
  platform('platform-cilium', { ...USUAL, narrow_tunnel: { code: 'mtu-blackhole', nodes: FAULTY } }, [
    'destroy_sockets',
  ]),
];
