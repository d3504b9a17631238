import {
  killMidSweep,
  loseNode,
  moveToAnotherNode,
  restartApiServer,
  startWithoutApiServer,
  startWithoutNodes,
} from '../control-plane/interruptions.ts';
import { judgeOutage, type Outage } from '../control-plane/judge-outage.ts';
import { type Interruption, judgeSurvival, type Survival } from '../control-plane/judge-survival.ts';
import type { Expectation, Scenario } from '../scenario.ts';
import { FAULTY } from './common.ts';

const UPSTREAM_SILENT: Expectation[] = [{ code: 'dns-upstream-timeout' }];

function survival(name: string, interruption: Interruption, options?: Survival): Scenario {
  const judge: Scenario['judge'] = (trial) => judgeSurvival(trial, interruption, options);
  return { name, fault: 'aggregator-interrupted', expect: UPSTREAM_SILENT, judge };
}

function outage(name: string, options?: Outage): Scenario {
  return { name, fault: name, expect: UPSTREAM_SILENT, judge: (trial) => judgeOutage(trial, options) };
}

export const CONTROL_PLANE_FAULTS: Scenario[] = [
  survival('aggregator-killed-mid-sweep', killMidSweep, { kills: true }),
  survival('aggregator-moves', moveToAnotherNode),
  {
    ...survival('aggregator-node-lost', loseNode),
    fault: 'aggregator-node-lost',
    faultyNode: 'without-dns',
    aggregatorOnFaultyNode: true,
  },
  survival('aggregator-starts-without-api', startWithoutApiServer, { kills: true, unsettlesNodes: true }),
  survival('aggregator-starts-denied', startWithoutNodes),
  survival('apiserver-restarts', restartApiServer),
  {
    ...outage('apiserver-away', { seconds: 300, lateEvent: 'DnsReplicaDown' }),
    faultyNode: 'with-dns',
    expect: [{ code: 'dns-replica-down', nodes: FAULTY }],
  },
  outage('apiserver-watch-expired', { unseenChange: 'replace_pods' }),
  outage('apiserver-throttles'),
  outage('apiserver-denies'),
];
