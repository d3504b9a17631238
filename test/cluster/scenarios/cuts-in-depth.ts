import { judgeIntermittent } from '../judge-intermittent.ts';
import type { Scenario } from '../scenario.ts';
import { EVERY_NODE, FAULTY, placements } from './common.ts';

function scenario(name: string, code: string, nodes: string[], rest: Partial<Scenario> = {}): Scenario {
  return { name, fault: name, expect: [{ code, nodes, severity: 'critical' }], ...rest };
}

const FLAPPING: Partial<Scenario> = { faultyNode: 'with-dns', judge: judgeIntermittent };

export const CUTS_IN_DEPTH: Scenario[] = [
  scenario('overlay-cut-flapping', 'overlay-broken', FAULTY, FLAPPING),
  scenario('dns-replica-flapping', 'dns-replica-down', FAULTY, FLAPPING),
  ...placements(scenario('forward-policy-drop', 'forwarding-off', FAULTY, { allAgentsReport: true })),
  scenario('forward-policy-drop-everywhere', 'forwarding-off', EVERY_NODE),
  scenario('nodes-isolated', 'node-path-blocked', EVERY_NODE),
  scenario('tunnel-address-wrong', 'overlay-broken', FAULTY),
];
